BEGIN TRANSACTION;
CREATE TABLE absences (
	person TEXT NOT NULL, 
	deputy TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	PRIMARY KEY (person), 
	CONSTRAINT absences_not_to_oneself CHECK (person <> deputy)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE approvals (
	request_id TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	card_channel TEXT, 
	card_ts TEXT, 
	label TEXT NOT NULL, 
	voters TEXT NOT NULL, 
	rungs_climbed INTEGER NOT NULL, 
	reminded BOOLEAN NOT NULL, 
	shown BOOLEAN NOT NULL, 
	asked_at BIGINT, 
	running_since BIGINT, 
	time_used BIGINT NOT NULL, 
	time_stopped BIGINT NOT NULL, 
	due_at BIGINT, 
	expires_at BIGINT NOT NULL, 
	ended_at BIGINT, 
	PRIMARY KEY (request_id, stage), 
	CONSTRAINT approvals_open_ones_fall_due CHECK ((state = 'open') = (due_at IS NOT NULL)), 
	FOREIGN KEY(request_id) REFERENCES requests (id)
);
INSERT INTO "approvals" VALUES('R-E9NBE68N',0,'open','CAPPROVALS','1898586000.000041','extend_trial: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000042,0,0,1898586900000042,1898672400000042,NULL);
INSERT INTO "approvals" VALUES('R-BHS2QWKE',0,'open','CAPPROVALS','1898586000.000064','review: stage 1',' UMAY ',0,0,1,NULL,1898586000000065,0,0,1898586900000065,1898672400000065,NULL);
INSERT INTO "approvals" VALUES('R-3NSYKHXP',0,'open','CAPPROVALS','1898586000.000074','change_config: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000075,0,0,1898586900000075,1898672400000075,NULL);
INSERT INTO "approvals" VALUES('R-ZJV8QBC6',0,'lowered','CAPPROVALS','1898586000.000093','apply_refund if amount > 500: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000094,0,0,NULL,1898672400000094,1898586000000100);
INSERT INTO "approvals" VALUES('R-XCJNHDXF',0,'open','CAPPROVALS','1898586000.000113','apply_refund if amount > 500: stage 1',' UMAX ',0,0,1,NULL,1898586000000114,0,0,1898586900000114,1898672400000114,NULL);
CREATE TABLE audit (
	id INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	event TEXT NOT NULL, 
	actor TEXT, 
	request_id TEXT, 
	order_id TEXT, 
	amount BIGINT, 
	currency TEXT, 
	detail JSON NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit" VALUES(1,1898586000000004,'orders_imported',NULL,NULL,NULL,NULL,NULL,'{"added":4,"updated":0}',X'BD005BE587607A713FF26A5C20A3665B572FC7195F97CEE5ABF5445985210441');
INSERT INTO "audit" VALUES(2,1898586000000032,'routed','UANN',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000025","route":"tech","by":"rule","reason":"tech words"}',X'8DE26555842C107840172015BE1A99286A71420872FE843970E2B5329B9A2A17');
INSERT INTO "audit" VALUES(3,1898586000000032,'requested','UANN','R-E9NBE68N',NULL,NULL,NULL,'{"tool":"extend_trial","rules":["No policy frees this tool."],"thread":"CSUPPORT:1898586000.000025","words":"R-E9NBE68N"}',X'81380CA02176FE56E49BCC7D306A49546B30B7A6163E3482E8F1D5E502D26A1B');
INSERT INTO "audit" VALUES(4,1898586000000055,'requested','UANN','R-BHS2QWKE',NULL,NULL,NULL,'{"tool":"publish","rules":["The policy \u201creview\u201d applies."],"thread":"CFLOW:1898586000.000043","words":"R-BHS2QWKE","version":1}',X'FB3E9B986306DA64935E4D134F008D877B20B328AADB5E19DE43A2321AEAA821');
INSERT INTO "audit" VALUES(5,1898586000000067,'requested','UADMIN','R-3NSYKHXP',NULL,NULL,NULL,'{"tool":"change_config","rules":["It loosens the rules."],"changes":[["approvals.refunds_over.USD","500","900"]]}',X'6CF2D65B23599AD040217B7870D8E8A1FDC0665F9703543360A5A0F19796D92A');
INSERT INTO "audit" VALUES(6,1898586000000084,'routed','UANN',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000076","route":"order","by":"rule","reason":"order words"}',X'6F731C7221295B4AAFF14B4664F12476B22EFD684EABD4D70530738111CD4B25');
INSERT INTO "audit" VALUES(7,1898586000000084,'requested','UANN','R-ZJV8QBC6','A-1',8000000,'USD','{"tool":"apply_refund","rules":["The policy \u201camount > 500\u201d applies."],"thread":"CSUPPORT:1898586000.000076","words":"R-ZJV8QBC6"}',X'706AAACB6E958261B47889C6742FBC7BF90FBEBBAE4E2BBC61109C1700B58930');
INSERT INTO "audit" VALUES(8,1898586000000100,'lowered','UMAY','R-ZJV8QBC6','A-1',8000000,'USD','{"stage":1,"to":"700"}',X'6FAF6771EDD9F44625933F7CAF005B06A4BC77AB289063E97E98BEA55806A44F');
INSERT INTO "audit" VALUES(9,1898586000000100,'requested','UMAY','R-XCJNHDXF','A-1',7000000,'USD','{"tool":"apply_refund","rules":["The policy \u201camount > 500\u201d applies."],"thread":"CSUPPORT:1898586000.000076","words":"R-XCJNHDXF","in_place_of":"R-ZJV8QBC6"}',X'E7991937434BADBC6AFB708B79751247C41FD8D216A76417A8AB10E2BE051F79');
INSERT INTO "audit" VALUES(10,1898586000000100,'approved','UMAY','R-XCJNHDXF','A-1',7000000,'USD','{"stage":1}',X'D32EF3622862CAE2A3B54A37C7FF11ED208FCC9209DE30C515E2BD777EDD6058');
INSERT INTO "audit" VALUES(11,1898586000000122,'routed','UBOB',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000115","route":"tech","by":"rule","reason":"tech words"}',X'3E4352199C70C66D82081AC51FFCAB6D99EC142791BE1C02449E00AAE48DF713');
INSERT INTO "audit" VALUES(12,1898586000000135,'routed','UBOB',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000127","route":"order","by":"rule","reason":"order words"}',X'850168F13B3D266D6C40386DF970C72A6261BEB281CA7ADE1B253692C5A31229');
INSERT INTO "audit" VALUES(13,1898586000000135,'requested','UBOB','R-6VRR6JWX','B-7',200000,'USD','{"tool":"apply_refund","rules":[],"thread":"CSUPPORT:1898586000.000127","words":"R-6VRR6JWX"}',X'9B8ACFEA960AD9600AFE80BA5E150C720EE79E5FA4784C8C6A4852C9CD0EB14E');
INSERT INTO "audit" VALUES(14,1898586000000138,'refund_recorded',NULL,'R-6VRR6JWX','B-7',200000,'USD','{}',X'829EA6B8A8A910D7F09C0D71C6926BAF790FFE66150992A8A0CFB59EBF90B7B3');
INSERT INTO "audit" VALUES(15,1898586000000146,'commented','UMAX','R-E9NBE68N',NULL,NULL,NULL,'{"words":"R-E9NBE68N/0000"}',X'89C82E4B8C14A1DCFE4D1FE1AAE6060D9310F45394C3C7CFFE2799DA32F3E958');
CREATE TABLE audit_head (
	id INTEGER NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_head" VALUES(15,X'89C82E4B8C14A1DCFE4D1FE1AAE6060D9310F45394C3C7CFFE2799DA32F3E958');
CREATE TABLE bookmarks (
	source TEXT NOT NULL, 
	read_up_to BIGINT NOT NULL, 
	behind_since BIGINT, 
	PRIMARY KEY (source)
);
INSERT INTO "bookmarks" VALUES('CSUPPORT',1898586000000006,NULL);
INSERT INTO "bookmarks" VALUES('CFLOW',1898586000000006,NULL);
INSERT INTO "bookmarks" VALUES('direct',1898586000000006,NULL);
CREATE TABLE calls (
	id INTEGER NOT NULL, 
	thread TEXT NOT NULL, 
	customer TEXT NOT NULL, 
	ticket TEXT, 
	trail JSON NOT NULL, 
	state TEXT NOT NULL, 
	staff TEXT, 
	card_channel TEXT, 
	card_ts TEXT, 
	created_at BIGINT NOT NULL, 
	rungs_climbed INTEGER NOT NULL, 
	due_at BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE complaints (
	customer TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	tickets_before INTEGER NOT NULL, 
	made_at BIGINT NOT NULL, 
	PRIMARY KEY (customer, thread, tickets_before)
);
CREATE TABLE config_keys (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	in_file TEXT, 
	set_by TEXT, 
	approved_by JSON NOT NULL, 
	set_at BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "config_keys" VALUES('admins','["UADMIN"]','["UADMIN"]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('staff','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('finance','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('currency','"USD"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('mention_only','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('channels.CSUPPORT','"support"','"support"',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('channels.CFLOW','"review"','"review"',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.channel','"CAPPROVALS"','"CAPPROVALS"',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.approvers','["UMAY", "UMAX"]','["UMAY", "UMAX"]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.barred','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.paused','false',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.escalate','[{"after": "30m", "to": ["UDIRECTOR"]}]','[{"after": "30m", "to": ["UDIRECTOR"]}]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.expire_after','"1d"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.refunds_over.USD','500',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.digest_at','"09:00"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('policies[1]','{"when": "amount > 500", "tool": "apply_refund", "stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 2}], "escalate": []}','{"when": "amount > 500", "tool": "apply_refund", "stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 2}]}',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.messages_per_user_per_minute','1000','1000',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.message_characters','40000',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.model_timeout','"15s"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.tool_timeout','"1m"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.step_timeout','"10m"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.runs_at_once','2000',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.steps_per_run','100',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.direct_messages_idle','"1h"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('agents.tech.tools','["trials:extend_trial"]','["trials:extend_trial"]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('review.stages','[{"approvers": ["UMAY"], "quorum": 1}]','[{"approvers": ["UMAY"]}]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('review.publish_to','"CBLOG"','"CBLOG"',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('review.most_versions','5',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('pipeline.stages','[]',NULL,NULL,'[]',1898586000000006);
CREATE TABLE conversations (
	thread TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	workflow TEXT NOT NULL, 
	checkpoint_id TEXT, 
	language TEXT NOT NULL, 
	started_at BIGINT NOT NULL, 
	first_answer_ms INTEGER, 
	model_calls INTEGER NOT NULL, 
	tokens INTEGER NOT NULL, 
	active_at BIGINT, 
	PRIMARY KEY (thread)
);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000025','UANN','support','1f206ddf-2630-6405-8002-003667b9eb6a','en',1898586000000032,0,1,100,1898586000000032);
INSERT INTO "conversations" VALUES('CFLOW:1898586000.000043','UANN','review',NULL,'en',1898586000000046,NULL,0,0,1898586000000046);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000076','UANN','support','1f206ddf-2784-6f73-8002-1ec93a00a3cc','en',1898586000000084,0,1,100,1898586000000084);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000115','UBOB','support','1f206ddf-2865-6b89-8002-c61805bfa3f8','en',1898586000000122,0,1,100,1898586000000122);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000127','UBOB','support','1f206ddf-28a9-6203-8002-15d30e1e1a57','en',1898586000000135,0,1,100,1898586000000135);
CREATE TABLE gaps (
	id INTEGER NOT NULL, 
	thread TEXT NOT NULL, 
	customer TEXT NOT NULL, 
	question TEXT NOT NULL, 
	asked_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE inbox (
	channel TEXT NOT NULL, 
	ts TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	client_msg_id TEXT, 
	text TEXT, 
	files JSON, 
	choice JSON, 
	result_of TEXT, 
	handled TEXT, 
	PRIMARY KEY (channel, ts), 
	CONSTRAINT inbox_one_per_send UNIQUE (writer, client_msg_id)
);
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000025','CSUPPORT:1898586000.000025','UANN','dc2f02153b9740d2a550913a34e3aaa1',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CFLOW','1898586000.000043','CFLOW:1898586000.000043','UANN','c9896163e33049a39a3a6995c162d183',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000076','CSUPPORT:1898586000.000076','UANN','673a3be7982448599fea3ede96f0fd9c',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000115','CSUPPORT:1898586000.000115','UBOB','37574e9bdcc049f78666dccc51eee669',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000127','CSUPPORT:1898586000.000127','UBOB','76bfeeb7357b46fd88e2b712e2cf9139',NULL,NULL,NULL,NULL,'answered');
CREATE TABLE last_digest (
	at BIGINT NOT NULL, 
	audit_rows INTEGER NOT NULL, 
	PRIMARY KEY (at)
);
INSERT INTO "last_digest" VALUES(1898586000000022,1);
CREATE TABLE links (
	customer TEXT NOT NULL, 
	email TEXT NOT NULL, 
	admin TEXT NOT NULL, 
	linked_at BIGINT NOT NULL, 
	PRIMARY KEY (customer), 
	CONSTRAINT links_not_to_oneself CHECK (customer <> admin)
);
CREATE TABLE mcp_listings (
	server TEXT NOT NULL, 
	tools JSON NOT NULL, 
	PRIMARY KEY (server)
);
CREATE TABLE named_posts (
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	channel TEXT, 
	ts TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "named_posts" VALUES('CFLOW:1898586000.000043 post version 1','7d3166c5cb3bd49bb9afbfd4ad6d3081','CFLOW','1898586000.000052');
CREATE TABLE notices (
	"key" TEXT NOT NULL, 
	quiet_until BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "notices" VALUES('CSUPPORT not_in_channel',1898607600000124);
INSERT INTO "notices" VALUES('CAPPROVALS not_in_channel',1898607600000149);
CREATE TABLE orders (
	order_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	email TEXT, 
	total BIGINT NOT NULL, 
	currency TEXT NOT NULL, 
	status TEXT NOT NULL, 
	tracking_number TEXT, 
	placed_at BIGINT, 
	refunded_by_shop BIGINT NOT NULL, 
	unpaid BIGINT NOT NULL, 
	payment_id TEXT, 
	tier TEXT, 
	linked_to TEXT, 
	linked_by TEXT, 
	linked_at BIGINT, 
	PRIMARY KEY (order_id), 
	CONSTRAINT orders_not_negative CHECK (total >= 0 AND refunded_by_shop >= 0 AND unpaid >= 0), 
	CONSTRAINT orders_one_per_number UNIQUE ("key")
);
INSERT INTO "orders" VALUES('A-1','a-1','ann@example.com',30000000,'USD','shipped','ZX-111',NULL,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('A-2','a-2','ann@example.com',10000000,'USD','delivered','ZX-222',NULL,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('B-7','b-7','bob@example.com',30000000,'USD','shipped','ZX-777',NULL,0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "orders" VALUES('M-9','m-9','may@example.com',30000000,'USD','shipped','ZX-999',NULL,0,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE outbox (
	id INTEGER NOT NULL, 
	lane TEXT NOT NULL, 
	delivery_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	payload JSON NOT NULL, 
	created_at BIGINT NOT NULL, 
	held_until BIGINT, 
	held_for TEXT, 
	tried BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "outbox" VALUES(1,'CSUPPORT:1898586000.000115','4c10f69118193f49','post','{"text": "Try &lt;this&gt; &amp; that.", "blocks": [{"type": "section", "text": {"type": "plain_text", "text": "Try <this> & that.", "emoji": true}}], "channel": "CSUPPORT", "thread_ts": "1898586000.000115"}',1898586000000122,1898586005000124,'not_in_channel',0);
INSERT INTO "outbox" VALUES(2,'UADMIN','d334d9b6972edca1','post','{"text": "Slack refuses my messages to <#CSUPPORT> (CSUPPORT): `not_in_channel`. Invite Signoff to the channel. I''m keeping them, and will try again. See `/signoff undelivered`.", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "Slack refuses my messages to <#CSUPPORT> (CSUPPORT): `not_in_channel`. Invite Signoff to the channel. I''m keeping them, and will try again. See `/signoff undelivered`.", "verbatim": true}}], "channel": "UADMIN"}',1898586000000124,1898586005000155,'not_in_channel',0);
INSERT INTO "outbox" VALUES(3,'CSUPPORT:1898586000.000127','a4179de47a562be2','outcome','{"text": "*From our records*\n> The refund of $20.00 on order B-7 is recorded for our finance team to pay (R-6VRR6JWX).", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "*From our records*\n> The refund of $20.00 on order B-7 is recorded for our finance team to pay (R-6VRR6JWX).", "verbatim": true}}], "channel": "CSUPPORT", "thread_ts": "1898586000.000127", "user": "UBOB"}',1898586000000138,1898586005000140,'not_in_channel',0);
INSERT INTO "outbox" VALUES(4,'R-E9NBE68N/0','ff2cfc47e116d72e','card_reply','{"request_id": "R-E9NBE68N", "stage": 0, "content": {"text": "<@UMAX> commented, for the team alone:\nSeems fair", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "<@UMAX> commented, for the team alone:", "verbatim": true}}, {"type": "section", "text": {"type": "plain_text", "text": "Seems fair", "emoji": true}}]}}',1898586000000146,1898586005000156,'not_in_channel',0);
INSERT INTO "outbox" VALUES(6,'UADMIN','8a748df8be85dda4','post','{"text": "Slack refuses my messages to <#CAPPROVALS> (CAPPROVALS): `not_in_channel`. Invite Signoff to the channel. I''m keeping them, and will try again. See `/signoff undelivered`.", "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "Slack refuses my messages to <#CAPPROVALS> (CAPPROVALS): `not_in_channel`. Invite Signoff to the channel. I''m keeping them, and will try again. See `/signoff undelivered`.", "verbatim": true}}], "channel": "UADMIN"}',1898586000000149,1898586005000157,'not_in_channel',0);
CREATE TABLE overheard (
	thread TEXT NOT NULL, 
	ts TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (thread, ts)
);
CREATE TABLE requests (
	id TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	thread TEXT, 
	requester TEXT NOT NULL, 
	order_id TEXT, 
	email TEXT, 
	amount BIGINT, 
	currency TEXT, 
	terms JSON NOT NULL, 
	automatic BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	result TEXT, 
	created_at BIGINT NOT NULL, 
	ended_at BIGINT, 
	decided_in BIGINT, 
	admins_at JSON NOT NULL, 
	answers_due INTEGER NOT NULL, 
	interrupt TEXT, 
	paid_via TEXT, 
	paid_at BIGINT, 
	reference TEXT, 
	follow_at BIGINT, 
	exported_at BIGINT, 
	in_shop_figure TEXT, 
	tries INTEGER NOT NULL, 
	remind_at BIGINT, 
	ready_since BIGINT, 
	PRIMARY KEY (id), 
	CONSTRAINT requests_unknown_ones_fall_due CHECK ((state = 'unknown') = (remind_at IS NOT NULL)), 
	CONSTRAINT requests_positive CHECK (amount > 0), 
	FOREIGN KEY(order_id) REFERENCES orders (order_id)
);
INSERT INTO "requests" VALUES('R-E9NBE68N','extend_trial','CSUPPORT:1898586000.000025','UANN',NULL,'ann@example.com',NULL,NULL,'{"stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 1}], "reasons": ["No policy frees this tool."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D"}',0,'waiting',NULL,1898586000000032,NULL,NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-BHS2QWKE','publish','CFLOW:1898586000.000043','UANN',NULL,'ann@example.com',NULL,NULL,'{"policy": "review", "stages": [{"approvers": ["UMAY"], "quorum": 1}], "reasons": ["The policy \u201creview\u201d applies."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "pause": {"workflow": "review", "kind": "tool"}, "version": 1, "publish_to": "CBLOG"}',0,'waiting',NULL,1898586000000055,NULL,NULL,'[]',0,'8b516a29507c4e7f57e5f0795b1fc1b4',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-3NSYKHXP','change_config',NULL,'UADMIN',NULL,NULL,NULL,NULL,'{"stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 1}], "reasons": ["It loosens the rules."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "changes": [["approvals.refunds_over.USD", "500", "900"]]}',0,'waiting',NULL,1898586000000067,NULL,NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-ZJV8QBC6','apply_refund','CSUPPORT:1898586000.000076','UANN','A-1','ann@example.com',8000000,'USD','{"policy": "apply_refund if amount > 500", "stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 2}], "reasons": ["The policy \u201camount > 500\u201d applies."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "facts": {"cumulative": "800.0000"}, "order": {"total": "3000.0000", "status": "shipped", "placed_at": null, "left": "3000.0000", "earlier_refunds": [], "owned_by_link": false}}',0,'lowered','<@UMAY> made it $700.00, on a new card. Earlier votes are void.',1898586000000084,1898586000000100,NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-XCJNHDXF','apply_refund','CSUPPORT:1898586000.000076','UANN','A-1','ann@example.com',7000000,'USD','{"policy": "apply_refund if amount > 500", "stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 2}], "reasons": ["The policy \u201camount > 500\u201d applies."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "facts": {"cumulative": "700.0000"}, "order": {"total": "3000.0000", "status": "shipped", "placed_at": null, "left": "3000.0000", "earlier_refunds": [], "owned_by_link": false}, "original": {"id": "R-ZJV8QBC6", "amount": "800.0000", "created_at": "2030-03-01T09:00:00.000084Z"}}',0,'waiting',NULL,1898586000000100,NULL,NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-6VRR6JWX','apply_refund','CSUPPORT:1898586000.000127','UBOB','B-7','bob@example.com',200000,'USD','{"facts": {"cumulative": "20.0000"}, "order": {"total": "3000.0000", "status": "shipped", "placed_at": null, "left": "3000.0000", "earlier_refunds": [], "owned_by_link": false}}',1,'done',NULL,1898586000000135,1898586000000138,NULL,'[]',0,NULL,'finance',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL);
CREATE TABLE runs (
	thread TEXT NOT NULL, 
	ts TEXT NOT NULL, 
	said TEXT NOT NULL, 
	waited BOOLEAN NOT NULL, 
	requests_made INTEGER NOT NULL, 
	is_moving BOOLEAN NOT NULL, 
	crashes INTEGER NOT NULL, 
	ready_since BIGINT, 
	PRIMARY KEY (thread)
);
INSERT INTO "runs" VALUES('CFLOW:1898586000.000043','1898586000.000043','Write about the sale',0,1,0,0,NULL);
CREATE TABLE tickets (
	id INTEGER NOT NULL, 
	thread TEXT NOT NULL, 
	customer TEXT NOT NULL, 
	priority TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	owner TEXT, 
	resolved_at BIGINT, 
	rating INTEGER, 
	PRIMARY KEY (id), 
	CONSTRAINT tickets_rated_1_to_5 CHECK (rating BETWEEN 1 AND 5)
);
CREATE TABLE tiers (
	customer TEXT NOT NULL, 
	tier TEXT NOT NULL, 
	PRIMARY KEY (customer)
);
CREATE TABLE votes (
	request_id TEXT NOT NULL, 
	voter TEXT NOT NULL, 
	cast_by TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	approved BOOLEAN NOT NULL, 
	cast_at BIGINT NOT NULL, 
	PRIMARY KEY (request_id, voter), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	CONSTRAINT votes_one_per_hand UNIQUE (request_id, cast_by)
);
INSERT INTO "votes" VALUES('R-XCJNHDXF','UMAY','UMAY',0,1,1898586000000100);
CREATE TABLE words (
	subject TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	person TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (subject, kind)
);
INSERT INTO "words" VALUES('R-E9NBE68N','said','UANN','It crashes');
INSERT INTO "words" VALUES('R-E9NBE68N','requested','UANN','{"days": 30}');
INSERT INTO "words" VALUES('R-BHS2QWKE','requested','UANN','{"text": "Sale on Friday"}');
INSERT INTO "words" VALUES('R-BHS2QWKE','notes','UANN','{}');
INSERT INTO "words" VALUES('R-ZJV8QBC6','said','UANN','Please refund 800 on A-1');
INSERT INTO "words" VALUES('R-ZJV8QBC6','requested','UANN','It broke');
INSERT INTO "words" VALUES('R-XCJNHDXF','requested','UANN','It broke');
INSERT INTO "words" VALUES('R-XCJNHDXF','said','UANN','Please refund 800 on A-1');
INSERT INTO "words" VALUES('R-6VRR6JWX','said','UBOB','Please refund 20 on B-7');
INSERT INTO "words" VALUES('R-6VRR6JWX','requested','UBOB','It broke');
INSERT INTO "words" VALUES('R-E9NBE68N/0000','commented','UMAX','Seems fair');
CREATE INDEX audit_escalations ON audit (at) WHERE event = 'escalated';
CREATE INDEX calls_by_thread ON calls (thread);
CREATE INDEX calls_due ON calls (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX calls_one_per_thread ON calls (thread) WHERE state <> 'closed';
CREATE INDEX conversations_by_activity ON conversations (active_at);
CREATE INDEX conversations_by_age ON conversations (started_at);
CREATE INDEX gaps_by_age ON gaps (asked_at);
CREATE INDEX gaps_by_thread ON gaps (thread);
CREATE INDEX inbox_by_writer ON inbox (writer, ts);
CREATE INDEX inbox_held ON inbox (thread) WHERE handled = 'held';
CREATE INDEX inbox_unhandled ON inbox (thread) WHERE handled IS NULL;
CREATE INDEX orders_by_email ON orders (email, "key");
CREATE INDEX orders_linked ON orders (linked_to) WHERE linked_to IS NOT NULL;
CREATE UNIQUE INDEX orders_one_per_payment ON orders (payment_id) WHERE payment_id IS NOT NULL;
CREATE INDEX orders_with_tier ON orders (email) WHERE tier <> '';
CREATE INDEX outbox_by_lane ON outbox (lane);
CREATE INDEX runs_ready ON runs (ready_since) WHERE ready_since IS NOT NULL;
CREATE INDEX tickets_by_ending ON tickets (resolved_at);
CREATE INDEX tickets_by_thread ON tickets (thread);
CREATE INDEX requests_asked ON requests (requester) WHERE answers_due > 0;
CREATE INDEX requests_by_age ON requests (automatic, created_at);
CREATE INDEX requests_by_email ON requests (email);
CREATE INDEX requests_by_ending ON requests (ended_at);
CREATE INDEX requests_by_order ON requests (order_id);
CREATE INDEX requests_by_requester ON requests (requester);
CREATE INDEX requests_followed ON requests (follow_at) WHERE follow_at IS NOT NULL;
CREATE UNIQUE INDEX requests_one_per_interrupt ON requests (interrupt) WHERE interrupt IS NOT NULL;
CREATE UNIQUE INDEX requests_one_waiting_per_order ON requests (order_id) WHERE state = 'waiting';
CREATE INDEX requests_owed ON requests (created_at) WHERE paid_via = 'finance' AND paid_at IS NULL AND state = 'done';
CREATE INDEX requests_ready ON requests (ready_since) WHERE ready_since IS NOT NULL;
CREATE INDEX requests_unknown ON requests (remind_at) WHERE remind_at IS NOT NULL;
CREATE INDEX approvals_by_ending ON approvals (ended_at);
CREATE INDEX approvals_due ON approvals (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX approvals_expiring ON approvals (expires_at) WHERE due_at IS NOT NULL;
CREATE TRIGGER audit_moves_head AFTER INSERT ON audit BEGIN UPDATE audit_head SET id = NEW.id, hash = NEW.hash; END;
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_at_end BEFORE INSERT ON audit WHEN NEW.id <= (SELECT id FROM audit_head) BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
COMMIT;
