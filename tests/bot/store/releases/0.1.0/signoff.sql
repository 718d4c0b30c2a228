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
INSERT INTO "approvals" VALUES('R-Z9YZQYPV',0,'approved','CAPPROVALS','1898586000.000062','asking:graph: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000063,0,0,NULL,1898672400000063,1898586000000065);
INSERT INTO "approvals" VALUES('R-7WYJ563T',0,'open','CAPPROVALS','1898586000.000085','asking:graph: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000086,0,0,1898586900000086,1898672400000086,NULL);
INSERT INTO "approvals" VALUES('R-464K93SA',0,'open','CAPPROVALS','1898586000.000105','apply_refund: stage 1',' UMAY UMAX ',0,0,1,NULL,1898586000000106,0,0,1898586900000106,1898672400000106,NULL);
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
INSERT INTO "audit" VALUES(2,1898586000000024,'config_changed',NULL,NULL,NULL,NULL,NULL,'{"key":"channels.CFLOW","old":null,"new":"\"asking:graph\"","source":"file"}',X'4CFE2264B7C2AB4B6A568A1F3F3B953673975E3A366DA70772B6F28F278C2EB2');
INSERT INTO "audit" VALUES(3,1898586000000053,'requested','UANN','R-Z9YZQYPV',NULL,NULL,NULL,'{"tool":"asking:graph","rules":["The workflow asks for it."],"thread":"CFLOW:1898586000.000045","words":"R-Z9YZQYPV"}',X'E1905374A3F8BF7913502434104D72F98DA1BB50140FE8AAE2F42E4FFE88BF0A');
INSERT INTO "audit" VALUES(4,1898586000000065,'approved','UMAY','R-Z9YZQYPV',NULL,NULL,NULL,'{"stage":1}',X'FE90E0122B031D53EAAE7966ED72D10435F7B7666026AB3F4193929DDBB6D56E');
INSERT INTO "audit" VALUES(5,1898586000000076,'requested','UANN','R-7WYJ563T',NULL,NULL,NULL,'{"tool":"asking:graph","rules":["The workflow asks for it."],"thread":"CFLOW:1898586000.000045","words":"R-7WYJ563T"}',X'4A6346EC2A552EB22490B22FFD88949CD14C3410E45A1B15E6736BE33C12AD81');
INSERT INTO "audit" VALUES(6,1898586000000096,'routed','UANN',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000087","route":"order","by":"rule","reason":"order words"}',X'41DC531D8CEFB44EEA5E20EEABBFCC569FFE0CBDCF1D57AB9864F1D42A5C3385');
INSERT INTO "audit" VALUES(7,1898586000000096,'requested','UANN','R-464K93SA','A-1',8000000,'USD','{"tool":"apply_refund","rules":["It is over the limit of $500.00."],"thread":"CSUPPORT:1898586000.000087","words":"R-464K93SA"}',X'01D440B45A2E5D700D7E60050889269879F2FD28E07D525F692560D4653FE94B');
INSERT INTO "audit" VALUES(8,1898586000000116,'routed','UBOB',NULL,NULL,NULL,NULL,'{"thread":"CSUPPORT:1898586000.000107","route":"order","by":"rule","reason":"order words"}',X'0032362705D83A44797DAF3E3B2D7F87C4136E98A9E87A5487EEE34723D12505');
INSERT INTO "audit" VALUES(9,1898586000000116,'requested','UBOB','R-RFX8M6QT','B-7',200000,'USD','{"tool":"apply_refund","rules":[],"thread":"CSUPPORT:1898586000.000107","words":"R-RFX8M6QT"}',X'60EB6608C5D2B93946C504F7E33AD35BE1741D63AEAF1E54273BF7685040EB8F');
INSERT INTO "audit" VALUES(10,1898586000000119,'refund_recorded',NULL,'R-RFX8M6QT','B-7',200000,'USD','{}',X'142C4EBB7D4205D03D9858141115753F4BDAF67B3123F5BF8031217A83F813C9');
CREATE TABLE audit_head (
	id INTEGER NOT NULL, 
	hash BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "audit_head" VALUES(10,X'142C4EBB7D4205D03D9858141115753F4BDAF67B3123F5BF8031217A83F813C9');
CREATE TABLE bookmarks (
	source TEXT NOT NULL, 
	read_up_to BIGINT NOT NULL, 
	behind_since BIGINT, 
	PRIMARY KEY (source)
);
INSERT INTO "bookmarks" VALUES('CSUPPORT',1898586000000006,NULL);
INSERT INTO "bookmarks" VALUES('direct',1898586000000006,NULL);
INSERT INTO "bookmarks" VALUES('CFLOW',1898586000000024,NULL);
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
INSERT INTO "config_keys" VALUES('approvals.channel','"CAPPROVALS"','"CAPPROVALS"',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.approvers','["UMAY", "UMAX"]','["UMAY", "UMAX"]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.barred','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.paused','false',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.escalate','[{"after": "30m", "to": ["UDIRECTOR"]}]','[{"after": "30m", "to": ["UDIRECTOR"]}]',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.expire_after','"1d"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.refunds_over.USD','500',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('approvals.digest_at','"09:00"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.messages_per_user_per_minute','1000','1000',NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.message_characters','40000',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.model_timeout','"15s"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.tool_timeout','"1m"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.step_timeout','"10m"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.runs_at_once','2000',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.steps_per_run','100',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('limits.direct_messages_idle','"1h"',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('pipeline.stages','[]',NULL,NULL,'[]',1898586000000006);
INSERT INTO "config_keys" VALUES('channels.CFLOW','"asking:graph"','"asking:graph"',NULL,'[]',1898586000000024);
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
INSERT INTO "conversations" VALUES('CFLOW:1898586000.000045','UANN','asking:graph',NULL,'en',1898586000000050,NULL,0,0,1898586000000050);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000087','UANN','support','1f206825-12ae-63f5-8003-83ddccd457f7','en',1898586000000096,0,1,100,1898586000000096);
INSERT INTO "conversations" VALUES('CSUPPORT:1898586000.000107','UBOB','support','1f206825-12ec-6e0a-8003-5f287b4fa329','en',1898586000000116,0,1,100,1898586000000116);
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
INSERT INTO "inbox" VALUES('CFLOW','1898586000.000045','CFLOW:1898586000.000045','UANN','52943e8ae4914502afa37fa554ceb08c',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000087','CSUPPORT:1898586000.000087','UANN','da0f3bc34ad34e7ba35e6e4169e5798f',NULL,NULL,NULL,NULL,'answered');
INSERT INTO "inbox" VALUES('CSUPPORT','1898586000.000107','CSUPPORT:1898586000.000107','UBOB','7c3b793ac38f468782403f8bddf42aca',NULL,NULL,NULL,NULL,'answered');
CREATE TABLE last_digest (
	at BIGINT NOT NULL, 
	audit_rows INTEGER NOT NULL, 
	PRIMARY KEY (at)
);
INSERT INTO "last_digest" VALUES(1898586000000020,1);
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
CREATE TABLE notices (
	"key" TEXT NOT NULL, 
	quiet_until BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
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
INSERT INTO "requests" VALUES('R-Z9YZQYPV','asking:graph','CFLOW:1898586000.000045','UANN',NULL,'ann@example.com',NULL,NULL,'{"stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 1}], "reasons": ["The workflow asks for it."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "pause": {"workflow": "asking:graph", "kind": "value"}}',0,'done',NULL,1898586000000053,1898586000000068,12,'[]',0,'736249071e565f28bc09f281b226a1b1',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-7WYJ563T','asking:graph','CFLOW:1898586000.000045','UANN',NULL,'ann@example.com',NULL,NULL,'{"stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 1}], "reasons": ["The workflow asks for it."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "pause": {"workflow": "asking:graph", "kind": "value"}}',0,'waiting',NULL,1898586000000076,NULL,NULL,'[]',0,'dfcbce11b1a88bb38c9113171e5cdde0',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-464K93SA','apply_refund','CSUPPORT:1898586000.000087','UANN','A-1','ann@example.com',8000000,'USD','{"stages": [{"approvers": ["UMAY", "UMAX"], "quorum": 1}], "reasons": ["It is over the limit of $500.00."], "remind_after": "PT15M", "ladder": [{"after": "PT30M", "to": ["UDIRECTOR"]}], "expire_after": "P1D", "facts": {"cumulative": "800.0000"}, "order": {"total": "3000.0000", "status": "shipped", "placed_at": null, "left": "3000.0000", "earlier_refunds": [], "owned_by_link": false}}',0,'waiting',NULL,1898586000000096,NULL,NULL,'[]',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "requests" VALUES('R-RFX8M6QT','apply_refund','CSUPPORT:1898586000.000107','UBOB','B-7','bob@example.com',200000,'USD','{"facts": {"cumulative": "20.0000"}, "order": {"total": "3000.0000", "status": "shipped", "placed_at": null, "left": "3000.0000", "earlier_refunds": [], "owned_by_link": false}}',1,'done',NULL,1898586000000116,1898586000000119,NULL,'[]',0,NULL,'finance',NULL,NULL,NULL,NULL,NULL,1,NULL,NULL);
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
INSERT INTO "runs" VALUES('CFLOW:1898586000.000045','1898586000.000045','Go',0,2,0,0,NULL);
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
INSERT INTO "votes" VALUES('R-Z9YZQYPV','UMAY','UMAY',0,1,1898586000000065);
CREATE TABLE words (
	subject TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	person TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (subject, kind)
);
INSERT INTO "words" VALUES('R-Z9YZQYPV','requested','UANN','"First?"');
INSERT INTO "words" VALUES('R-Z9YZQYPV','notes','UANN','{}');
INSERT INTO "words" VALUES('R-Z9YZQYPV','said','UANN','Go');
INSERT INTO "words" VALUES('R-7WYJ563T','requested','UANN','"Second?"');
INSERT INTO "words" VALUES('R-7WYJ563T','notes','UANN','{}');
INSERT INTO "words" VALUES('R-7WYJ563T','said','UANN','Go');
INSERT INTO "words" VALUES('R-464K93SA','said','UANN','Please refund 800 on A-1');
INSERT INTO "words" VALUES('R-464K93SA','requested','UANN','It broke');
INSERT INTO "words" VALUES('R-RFX8M6QT','said','UBOB','Please refund 20 on B-7');
INSERT INTO "words" VALUES('R-RFX8M6QT','requested','UBOB','It broke');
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
