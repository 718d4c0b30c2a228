"""Prometheus metrics. Counters are this process's own. Gauges are set when they are asked for."""

from prometheus_client import Counter, Gauge, Histogram

WORK_SECONDS = Histogram("signoff_work_seconds", "Pieces of work done, and how long they took", ["kind"])
WORK_FAILURES = Counter("signoff_work_failures", "Tries at a piece of work that failed", ["kind"])
MODEL_FAILURES = Counter("signoff_model_failures", "Turns that guided mode took because the model failed")
READY = Gauge("signoff_ready", "1 if this check of /readyz passes", ["check"])
SWEEP_AGE = Gauge("signoff_sweep_age_seconds", "Since this process last finished a sweep")
BACKLOG = Gauge("signoff_backlog", "What is waiting, across all replicas", ["of"])
