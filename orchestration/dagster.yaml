# Nothing leaves the machine, and the UI opens without a sign-up dialog.
telemetry:
  enabled: false
nux:
  enabled: false

# Runs take turns on the project's lock. A limit here would let killed runs keep their slots.
concurrency:
  runs:
    max_concurrent_runs: -1

# A run that is killed as it starts holds no lock yet, and would keep its backfill waiting.
run_monitoring:
  enabled: true
  start_timeout_seconds: 300
  poll_interval_seconds: 30

# The same run history as Dagster's default, written several times faster.
instance_class:
  module: earspan.orchestration.event_log
  class: Instance
