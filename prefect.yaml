# Deployments for a team's own Prefect server:
#   BITEXTILE_WORKSPACE=/absolute/path prefect deploy --all
name: bitextile

# Workers run the installed package, so there is no code to pull.
pull: []

deployments:
  - name: nightly
    entrypoint: bitextile.flows.refresh.refresh
    parameters:
      workspace: "{{ $BITEXTILE_WORKSPACE }}"
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    work_pool:
      name: bitextile
