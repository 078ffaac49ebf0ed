# Deployments for a team's own Prefect server. docs/operations.md has the steps.
name: bitextile

# Workers run the installed package, so there is no code to pull.
pull: []

definitions:
  shared: &shared
    parameters:
      workspace: "{{ $BITEXTILE_WORKSPACE }}"
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    work_pool:
      name: bitextile

deployments:
  - <<: *shared
    name: nightly
    entrypoint: bitextile.flows.refresh.refresh
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC

  # These two cost words and hours, so they run when someone starts them or gives them a schedule.
  - <<: *shared
    name: batches
    entrypoint: bitextile.flows.select.select

  - <<: *shared
    name: rounds
    entrypoint: bitextile.flows.backtranslate.backtranslate
