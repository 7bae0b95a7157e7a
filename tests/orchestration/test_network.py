"""The commands under strace, which sees child processes and native code too. It only watches."""

import ipaddress
import os
import re
import shutil
import subprocess

import pytest

from tests.orchestration.serving import command_for, launch, serving
from tests.support import rows, unavailable

ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\), .*?inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"')
NAME_SERVER = 53
# A proxy on loopback would hide where a request goes, and the others would do our work for us.
HELPING = re.compile("proxy|telemetry|analytics|usage_stats|^CI$|BUILDKITE|TF_BUILD|PYTEST", re.I)


def addresses(trace):
    return {(host, int(port)) for port, host in ADDRESS.findall(trace)}


def beyond_loopback(trace):
    """Looking up a name counts, wherever the name server is."""
    return {
        (host, port)
        for host, port in addresses(trace)
        if port == NAME_SERVER or not ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    }


def test_a_trace_is_read_rightly():
    """Text only: the addresses are those set aside for documentation."""
    four = 'connect(3, {{sa_family=AF_INET, sin_port=htons({1}), sin_addr=inet_addr("{0}")}}, 16)'
    six = (
        "bind(3, {{sa_family=AF_INET6, sin6_port=htons({1}), sin6_flowinfo=htonl(0), "
        'inet_pton(AF_INET6, "{0}", &sin6_addr), sin6_scope_id=0}}, 28)'
    )
    outside = {("192.0.2.1", 443), ("127.0.0.53", 53), ("2001:db8::1", 80), ("::", 3000)}
    inside = {("127.0.0.1", 3000), ("::1", 3000), ("::ffff:127.0.0.1", 80)}
    trace = "\n".join((six if ":" in a[0] else four).format(*a) for a in outside | inside)
    assert addresses(trace) == outside | inside
    assert beyond_loopback(trace) == outside


@pytest.mark.slow
def test_demo_run_and_ui_stay_on_loopback(tmp_path):
    if not shutil.which("strace"):
        unavailable("no strace on PATH; install it")
    folder, trace = tmp_path / "demo", tmp_path / "trace"
    watched = ["strace", "--follow-forks", "--seccomp-bpf", "--output-append-mode", "-o", trace]
    watched += ["--trace=connect,bind,sendto,sendmsg,sendmmsg", "--string-limit=64"]
    environment = {name: text for name, text in os.environ.items() if not HELPING.search(name)}

    def add_item(name):
        (items,) = folder.rglob("items.csv")
        with items.open("a") as file:
            file.write(f"{name},A late arrival,Nobody\n")

    subprocess.run([*watched, *command_for("demo", folder)], env=environment, check=True)
    add_item("by_run")
    subprocess.run([*watched, *command_for("run", folder)], env=environment, check=True)
    add_item("by_ui")
    with serving(folder, under=watched, env=environment) as port:
        launch(port, "earspan", ["items"])

    assert len(rows(folder, "FROM items WHERE item_id IN ('by_run', 'by_ui')")) == 2
    assert ("127.0.0.1", port) in addresses(trace.read_text())
    assert beyond_loopback(trace.read_text()) == set()
