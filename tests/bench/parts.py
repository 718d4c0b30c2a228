"""Each part takes a folder and a function that scales its sizes, and yields figures."""

from tests.bench.beside_stock import beside_stock
from tests.bench.crowd import crowd
from tests.bench.features import features
from tests.bench.many_accounts import many_accounts
from tests.bench.prompts import prompts
from tests.bench.replicas import replicas
from tests.bench.rest import rest
from tests.bench.year import year

PARTS = {part.__name__: part for part in (beside_stock, crowd, year, prompts, features, many_accounts, rest, replicas)}
