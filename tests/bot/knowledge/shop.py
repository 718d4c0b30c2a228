"""A small shop's articles."""

ARTICLES = {
    "returns.md": """# Returns

You can send back any unused item within 30 days of delivery. Return postage is free.

## Refunds

We refund your original payment method within five working days of receiving the parcel.

## Exchanges

To swap an item for another size or colour, tick the exchange box on the slip.
""",
    "shipping.md": """# Shipping

## Delivery times

Orders leave our warehouse the next day, and arrive in three to five days.

## Costs

Standard shipping costs $4.90, and is free over $50. Express costs $12.

## Countries

We ship to Canada, Germany, France and Japan. Customs charges are paid by the recipient.
""",
    "account/password.md": """# Reset your password

Choose "Forgot password" on the sign-in page. We email you a link that works for one hour.
""",
    "warranty.txt": "Every kettle and grinder has a two-year warranty. It covers faults, but not drops or limescale.\n",
    "kettle.md": """# Kettle care

## Descaling

Fill the kettle with equal parts of water and white vinegar, boil it, and rinse it twice.

## Error E42

The base has overheated. Unplug it, and let it cool for ten minutes.
""",
}

CHINESE = """问题,答案
如何申请退货？,收到商品后七天内可以申请退货，退货运费由我们承担。
多久可以发货？,订单付款后两个工作日内发货，一般三到五天送达。
忘记密码怎么办？,在登录页面点击“忘记密码”，我们会发送重置邮件。
可以开发票吗？,可以。下单时填写发票抬头和税号，电子发票会发到您的邮箱。
支持哪些付款方式？,我们支持支付宝、微信和银行卡。
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder
