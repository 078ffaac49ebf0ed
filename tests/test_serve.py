"""The real dashboard, scheduler, worker and browser."""

import os
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from support import browser, configure, latest, pair_lines, plain_workspace, start, until, write

from bitextile.storage.lock import exclusive

HOSTILE = "<script>document.title='run'</script> <img src=x> **bold** [link](http://127.0.0.1/x) | www.example.org"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = plain_workspace(tmp_path_factory.mktemp("served"))
    write(folder / "memory/hostile.tsv", f"你好\t{HOSTILE}")
    configure(folder, "[schedule]", 'refresh = "30 2 * * *"', 'timezone = "Asia/Shanghai"')
    process = start("serve", "-C", folder, "--port", "0")
    line = process.stdout.readline()
    assert line.startswith("Dashboard: http://127.0.0.1:"), process.communicate()
    url = line.split()[1]
    with httpx.Client(base_url=f"{url}/api", trust_env=False) as api:
        yield SimpleNamespace(folder=folder, url=url, api=api, errors=process.stderr)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
        assert (process.returncode, "Traceback" in errors) == (0, False), errors
        with pytest.raises(httpx.ConnectError):
            api.get("/health")


def runs(served, state, **more):
    where = {"flow_runs": {"state": {"type": {"any_": [state]}}}, **more}
    return served.api.post(
        "/flow_runs/filter", json={**where, "sort": "EXPECTED_START_TIME_ASC"}
    ).json()


def test_a_run_by_hand_is_in_the_dashboard_and_corpus_text_stays_text(served):
    out, errors = start("refresh", "-C", served.folder).communicate()
    assert "Published v0001" in out, errors
    (run,) = runs(served, "COMPLETED")
    found = served.api.post(
        "/artifacts/filter", json={"artifacts": {"flow_run_id": {"any_": [run["id"]]}}}
    )
    artifacts = {artifact["key"]: artifact for artifact in found.json()}
    assert {"funnel", "reasons", "scores", "change", "kept-pairs", "bridge-plan"} < artifacts.keys()
    assert artifacts["progress"]["data"] == 100
    with browser() as page:
        report = (served.folder / "corpus/v0001/report.html").as_uri()
        for address in (
            report,
            f"{served.url}/artifacts/artifact/{artifacts['rejected-pairs']['id']}",
        ):
            page.goto(address)
            cell = page.get_by_text(HOSTILE, exact=True).first
            cell.wait_for()
            assert cell.locator("script, img, a, strong").count() == 0
            assert page.title() != "run"
        page.goto(f"{served.url}/artifacts/artifact/{artifacts['funnel']['id']}")
        assert (
            page.get_by_alt_text("Pairs", exact=True).evaluate(
                "i => i.decode().then(() => i.naturalWidth)"
            )
            == 640
        )


def test_the_schedule_makes_runs_in_its_time_zone_and_they_are_run(served):
    run = until(lambda: runs(served, "SCHEDULED"))[0]
    assert run["auto_scheduled"]
    assert f"{datetime.fromisoformat(run['expected_start_time']).astimezone(UTC):%H:%M}" == "18:30"
    write(served.folder / "memory/b.tsv", *pair_lines(81))
    now = {"type": "SCHEDULED", "state_details": {"scheduled_time": datetime.now(UTC).isoformat()}}
    with exclusive(served.folder):  # As a run by hand would hold it.
        served.api.post(f"/flow_runs/{run['id']}/set_state", json={"state": now, "force": True})
        assert any(line.startswith("Waiting for another run") for line in served.errors)
    until(lambda: run["id"] in [done["id"] for done in runs(served, "COMPLETED")])
    assert latest(served.folder)


def test_the_deployment_file_works_with_a_real_worker(served, tmp_path):
    folder = plain_workspace(tmp_path / "team")
    own = {
        "PREFECT_API_URL": f"{served.url}/api",
        "PREFECT_HOME": str(tmp_path),
        "BITEXTILE_WORKSPACE": str(folder),
    }
    # The schedule is made to fire soon, and all else is the file that ships.
    text = (Path(__file__).parents[1] / "prefect.yaml").read_text()
    write(tmp_path / "prefect.yaml", re.sub('cron: "0 2 .*"', "interval: 15", text))

    def prefect(*arguments):
        command = [sys.executable, "-m", "prefect", *arguments]
        return subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | own, stdout=subprocess.DEVNULL
        )

    pool = documented(r"python - <<'END'\n(.*?)\nEND")
    subprocess.run([sys.executable, "-c", pool], env=os.environ | own, check=True)
    assert prefect("--no-prompt", "deploy", "--name", "nightly").wait() == 0
    worker = prefect("worker", "start", "--pool", "bitextile", "--type", "process")
    try:
        run = until(lambda: runs(served, "COMPLETED", deployments={"name": {"any_": ["nightly"]}}))[
            0
        ]
    finally:
        worker.terminate()
        worker.wait()
    assert (run["auto_scheduled"], latest(folder)) == (True, "v0001")


def documented(pattern):
    return re.search(pattern, (Path(__file__).parents[1] / "docs/operations.md").read_text(), re.S)[
        1
    ]


def test_the_documented_automation_tells_of_a_gate(served):
    told = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            told.append(self.rfile.read(int(self.headers["content-length"])).decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        hook.timeout, url = 90, f"http://127.0.0.1:{hook.server_port}"
        script = documented(r"```python\n(from prefect.automations.*?)```").replace(
            "https://hooks.example.org", url
        )
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"PREFECT_API_URL": f"{served.url}/api"},
            check=True,
        )
        write(served.folder / "memory/a.tsv")
        assert start("refresh", "-C", served.folder).wait() == 2
        hook.handle_request()
    assert "memory/a.tsv has emptied" in told[0]


def test_another_site_cannot_use_the_dashboard_through_a_browser(served):
    assert served.api.get("/health", headers={"origin": served.url}).status_code == 200
    assert (
        served.api.post("/flows/filter", headers={"origin": "https://example.org"}).status_code
        == 403
    )
    assert served.api.get("/health", headers={"host": "example.org"}).status_code == 403


def test_a_second_serve_is_refused(served, cli):
    assert f"already served, at {served.url}" in cli("serve", "-C", served.folder)[2]


def test_any_other_address_needs_a_password(cli, tmp_path):
    status, _, errors = cli(
        "serve", "-C", plain_workspace(tmp_path), "--host", "0.0.0.0", "--port", "0"
    )
    assert (status, "needs a password" in errors) == (2, True)
