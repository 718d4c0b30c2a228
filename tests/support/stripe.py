"""As much of Stripe as Signoff uses, with state: payments, refunds, billing, idempotency keys, pages and faults."""

from contextlib import asynccontextmanager

from aiohttp import web

from bot.store.database import system_clock

KEY = "sk_test_standin"
PAGE = 2


def error(status, message, kind="invalid_request_error", code=None):
    return status, {"error": {"type": kind, "message": message, "code": code}}


def listing(data, has_more=False, url=""):
    return {"object": "list", "url": url, "data": data, "has_more": has_more}


def page_of(found, starting_after, url):
    start = [one["id"] for one in found].index(starting_after) + 1 if starting_after else 0
    return listing(found[start : start + PAGE], len(found) > start + PAGE, url)


def metadata_in(form):
    return {name[9:-1]: value for name, value in form.items() if name.startswith("metadata[")}


class StripeStandIn:
    def __init__(self, clock):
        self.clock = clock
        self.charges, self.refunds, self.keys, self.calls = {}, [], {}, []
        self.customers, self.invoices, self.subscriptions, self.credits = {}, [], [], []
        self.next_status = "succeeded"
        self.faults = []
        """For the next calls that make a refund or a credit: an HTTP status, or "lost answer"."""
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

    def customer(self, customer_id, currency="usd"):
        self.customers[customer_id] = {"id": customer_id, "object": "customer", "currency": currency, "balance": 0}

    def invoice(self, customer, number, amount, paid_by=None, **fields):
        """Add an invoice. Unless `paid_by` lists its payments, it is paid by a payment intent of its own."""
        if paid_by is None:
            self.charge(f"ch_{number}".replace("-", ""), amount)
            paid_by = [{"type": "payment_intent", "payment_intent": f"pi_{number}".replace("-", "")}]
        payments = [{"object": "invoice_payment", "status": "paid", "payment": payment} for payment in paid_by]
        usual = {"id": f"in_{len(self.invoices)}", "object": "invoice", "status": "paid", "currency": "usd"}
        usual |= {"amount_due": amount, "amount_paid": amount, "post_payment_credit_notes_amount": 0}
        usual |= {"created": int(self.clock().timestamp()) + len(self.invoices), "payments": listing(payments)}
        usual["lines"] = listing([{"object": "line_item", "description": "10 seats of Team"}])
        self.invoices.append(usual | {"customer": customer, "number": number} | fields)
        return self.invoices[-1]

    def subscribe(self, customer, quantity, unit_amount, period_end):
        price = {"object": "price", "currency": "usd", "unit_amount": unit_amount, "nickname": "discount for whiners"}
        price["recurring"] = {"interval": "month", "interval_count": 1}
        item = {"object": "subscription_item", "quantity": quantity, "price": price, "current_period_end": period_end}
        usual = {"object": "subscription", "status": "active", "cancel_at": None, "cancel_at_period_end": False}
        self.subscriptions.append(usual | {"id": "sub_1", "customer": customer, "items": listing([item])})

    async def handle(self, request):
        self.calls.append(f"{request.method} {request.path}")
        form, key = {**request.query, **await request.post()}, request.headers.get("Idempotency-Key")
        fault = self.faults.pop(0) if self.faults and request.method == "POST" else None
        if request.headers["Authorization"] != f"Bearer {KEY}":
            status, body = error(401, f"Invalid API Key provided: {request.headers['Authorization']}")
        elif self.is_down or isinstance(fault, int):
            status, body = error(fault or 503, "Try later", "api_error")
        elif request.method == "POST":
            status, body = self.keys[key] = self.keys.get(key) or (
                self._credit(request.path.split("/")[3], form) if "customers" in request.path else self._create(form)
            )
        elif request.path.split("/")[2] in ("customers", "invoices", "subscriptions"):
            status, body = self._get_billing(*request.path.split("/")[2:], **form)
        else:
            status, body = self._get(*request.path.split("/")[2:], **form)
        if fault == "lost answer":
            request.transport.abort()
        return web.json_response(body, status=status)

    def _create(self, form):
        charge, amount = form.get("charge") or form["payment_intent"].replace("pi_", "ch_"), int(form["amount"])
        if amount > self.charges[charge]["amount_captured"] - self.refunded(charge):
            return error(400, "Refund amount is greater than unrefunded amount on charge")
        return 200, dict(self.refund(charge, amount, self.next_status, metadata_in(form)))

    def _credit(self, customer, form):
        self.customers[customer]["balance"] += (amount := int(form["amount"]))
        made = {"id": f"cbtxn_{len(self.credits) + 1}", "object": "customer_balance_transaction", "customer": customer}
        made |= {"amount": amount, "currency": form["currency"], "created": int(self.clock().timestamp())}
        self.credits.append(made | {"metadata": metadata_in(form)})
        return 200, self.credits[-1]

    def _get_billing(self, kind, wanted=None, part=None, customer=None, starting_after=None, **query):
        if (customer := wanted or customer) not in self.customers:
            return error(404, f"No such customer: '{customer}'", code="resource_missing")
        if kind == "customers" and not part:
            return 200, self.customers[customer]
        found = [one for one in reversed(self.credits if part else getattr(self, kind)) if one["customer"] == customer]
        if part:
            return 200, page_of(found, starting_after, f"/v1/customers/{customer}/{part}")
        hidden = () if "data.payments" in query.values() else ("payments",)
        return 200, listing([{name: value for name, value in one.items() if name not in hidden} for one in found])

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
        return 200, page_of(found, starting_after, f"/v1/{kind}")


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
