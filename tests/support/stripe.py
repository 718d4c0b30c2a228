"""As much of Stripe as Signoff uses, with state: payments, refunds, idempotency keys, pages and faults."""

from contextlib import asynccontextmanager

from aiohttp import web

from bot.store.database import system_clock

KEY = "sk_test_standin"
PAGE = 2


def error(status, message, kind="invalid_request_error"):
    return status, {"error": {"type": kind, "message": message}}


class StripeStandIn:
    def __init__(self, clock):
        self.clock = clock
        self.charges, self.refunds, self.keys, self.calls = {}, [], {}, []
        self.next_status = "succeeded"
        self.faults = []
        """For the next calls that make a refund: an HTTP status, or "lost answer"."""
        self.is_down = False

    def charge(self, charge_id, amount, currency="usd", **fields):
        usual = {"object": "charge", "status": "succeeded", "captured": True, "disputed": False}
        usual["amount_captured"] = amount
        self.charges[charge_id] = {"id": charge_id, "amount": amount, "currency": currency, **usual, **fields}

    def refund(self, charge, amount, status="succeeded", metadata=None):
        fields = {"charge": charge, "amount": amount, "status": status, "metadata": metadata or {}}
        fields |= {"currency": self.charges[charge]["currency"], "created": int(self.clock().timestamp())}
        self.refunds.append({"id": f"re_{len(self.refunds) + 1}", "object": "refund", **fields})
        return self.refunds[-1]

    def refunded(self, charge):
        return sum(r["amount"] for r in self.refunds if r["charge"] == charge and r["status"] != "failed")

    async def handle(self, request):
        self.calls.append(f"{request.method} {request.path}")
        form, key = {**request.query, **await request.post()}, request.headers.get("Idempotency-Key")
        fault = self.faults.pop(0) if self.faults and request.method == "POST" else None
        if request.headers["Authorization"] != f"Bearer {KEY}":
            status, body = error(401, f"Invalid API Key provided: {request.headers['Authorization']}")
        elif self.is_down or isinstance(fault, int):
            status, body = error(fault or 503, "Try later", "api_error")
        elif request.method == "POST":
            status, body = self.keys[key] = self.keys.get(key) or self._create(form)
        else:
            status, body = self._get(*request.path.split("/")[2:], **form)
        if fault == "lost answer":
            request.transport.abort()
        return web.json_response(body, status=status)

    def _create(self, form):
        charge, amount = form.get("charge") or form["payment_intent"].replace("pi_", "ch_"), int(form["amount"])
        if amount > self.charges[charge]["amount_captured"] - self.refunded(charge):
            return error(400, "Refund amount is greater than unrefunded amount on charge")
        metadata = {name[9:-1]: value for name, value in form.items() if name.startswith("metadata[")}
        return 200, dict(self.refund(charge, amount, self.next_status, metadata))

    def _get(self, kind, wanted=None, charge=None, payment_intent="", starting_after=None, limit=None, **created):
        if wanted and kind == "refunds":
            return next(((200, r) for r in self.refunds if r["id"] == wanted), error(404, "No such refund"))
        if wanted:
            if (found := self.charges.get(wanted.replace("pi_", "ch_"))) is None:
                return error(404, f"No such charge: '{wanted}'")
            return 200, found if kind == "charges" else {
                "id": wanted,
                "object": "payment_intent",
                "latest_charge": found["id"],
            }
        charge = charge or payment_intent.replace("pi_", "ch_")
        times = range(int(created.get("created[gte]", 0)), int(created.get("created[lt]", 2**40)))
        found = [r for r in reversed(self.refunds) if charge in ("", r["charge"]) and r["created"] in times]
        start = [refund["id"] for refund in found].index(starting_after) + 1 if starting_after else 0
        page = {"data": found[start : start + PAGE], "has_more": len(found) > start + PAGE}
        return 200, {"object": "list", "url": f"/v1/{kind}", **page}


@asynccontextmanager
async def open_stripe(clock=system_clock):
    stripe, app = StripeStandIn(clock), web.Application()
    app.router.add_route("*", "/v1/{rest:.*}", stripe.handle)
    server = web.AppRunner(app, shutdown_timeout=0.1)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    stripe.environment = {"STRIPE_API_KEY": KEY, "STRIPE_API_URL": f"http://127.0.0.1:{server.addresses[0][1]}"}
    try:
        yield stripe
    finally:
        await server.cleanup()
