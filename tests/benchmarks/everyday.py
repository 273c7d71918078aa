"""What everyday work costs as the log grows, and how whole jobs use the cores. Run `make bench`."""

import os
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

from measuring import chosen, cpu_and_memory, distant_provider, seconds

from onrecord.api.web.live_site import LiveSite, PageRequest
from support.growing import grow, of_every_format
from support.provider import Provider
from support.site import COMMAND, Site

DEBATES = int(os.environ.get("DEBATES", "5000"))
EVENTS = int(os.environ.get("EVENTS", "1000000"))
ROUNDS, READERS, READING_S = 5, 30, 5
COMMANDS = ("spend", "list", "solutions scoreboard", "arena leaderboard")
PAGES = {"the front page": "", "a list page": "solutions/", "a board": "solutions/scoreboard/"}
NO_DAILY_LIMIT = '[limits]\ndaily_budget_usd = "none"'
_numbers = count(1)


def grown(folder, **size):
    provider = Provider()
    folder.mkdir(exist_ok=True)
    site = grow(of_every_format(Site(folder / "home", provider), provider), **size)
    return site.configure("abcde", NO_DAILY_LIMIT)  # every copy was paid for today


def cpu_of(site, *words):
    return cpu_and_memory(COMMAND, "--home", site.path, *words)[0]


def one_round(site, live):
    """Each piece of work comes after a new event of its own."""
    found, number = {}, next(_numbers)
    for words in COMMANDS:
        site.cli("note", "A note.", "--debate-id", "solutions-1")
        found[words] = cpu_of(site, *words.split())
    for name, path in PAGES.items():
        site.debate("--models", "a,b,c", title=f"Late buses on line {next(_numbers)}")
        found[name] = seconds(partial(live.body, PageRequest(path)), time.process_time)
    site.publish()
    note = site.json("note", "A hasty note.")["position"]
    found["publish after a note"] = cpu_of(site, "publish", site.public)
    site.debate(title=f"Dark streets in ward {number}")
    found["publish after a debate"] = cpu_of(site, "publish", site.public)
    # A hide publishes by itself.
    found["hide a note, and publish"] = cpu_of(site, "hide", note, "--reason", "Hasty.")
    old = f"solutions-{4 + 3 * (number % 10)}"
    found["hide a debate, and publish"] = cpu_of(site, "hide", old, "--reason", "A name.")
    site.cli("unhide", old, "--reason", "No name.")
    return found


def after_one_event(folder):
    sites = [grown(folder / str(n), debates=n) for n in (DEBATES // 10, DEBATES)]
    for site in sites:
        site.publish()
    logged = sum(file.stat().st_size for file in sites[1].path.glob("log.sqlite3*"))
    published = sum(file.stat().st_size for file in sites[1].public.rglob("*") if file.is_file())
    print(f"A site of {published / 1e6:.0f} MB: {published / logged:.1f} times its log (target: 4)")
    with sites[0].home() as small, sites[1].home() as large:
        pairs = list(zip(sites, (LiveSite(small), LiveSite(large)), strict=True))
        rounds = [[one_round(*pair) for pair in pairs] for _ in range(ROUNDS)]
    print(f"CPU after one event, from {DEBATES // 10:,} to {DEBATES:,} debates (target: 1.5 times)")
    for work in rounds[0][0]:
        few, many = (statistics.median(each[size][work] for each in rounds) for size in (0, 1))
        print(f"  {work}: {few * 1e3:,.0f} ms, then {many / few:.2f} times that", flush=True)


def reading(port, paths):
    """Requests a second, and the 99th percentile of their seconds."""
    readers = [socket.create_connection(("127.0.0.1", port)) for _ in range(READERS)]
    began, times, turns = time.perf_counter(), [], count()
    while time.perf_counter() - began < READING_S:
        sent = time.perf_counter()
        for each in readers:
            each.sendall(
                f"GET /{paths[next(turns) % len(paths)]} HTTP/1.1\r\nHost: x\r\n\r\n".encode()
            )
        for each in readers:
            received = b""
            while not received.endswith(b"</html>\n"):
                received += each.recv(1_000_000)
            assert received.startswith(b"HTTP/1.1 200")
            times.append(time.perf_counter() - sent)
    for each in readers:
        each.close()
    return len(times) / (time.perf_counter() - began), statistics.quantiles(times, n=100)[-1]


def while_debates_run(folder):
    with closing(grown(folder, debates=150)) as site:
        site.provider = distant_provider(delay_s=1)
        site.configure("abcde", NO_DAILY_LIMIT)
        port = int(site.spawn("serve", "--port", 0).stdout.readline().split(":")[-1].strip("/\n"))
        old = [f"debates/solutions-{1 + 3 * n}/" for n in range(18)]
        paths = [*PAGES.values(), "debates/", "arena/leaderboard/", *old]
        reading(port, paths)
        idle, _ = reading(port, paths)
        print(f"{READERS} readers: {idle:,.0f} requests a second (target: half of that while busy)")
        for at_once in (1, 10, 50):
            titles = (f"Late buses on line {next(_numbers)}" for _ in range(3 * at_once))
            words = COMMAND, "--home", site.path, "solutions", "run", "--at-once", str(at_once)
            words = *words, "--issues", site.file("issues.txt", "\n".join(titles))
            with subprocess.Popen(
                words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as run:
                time.sleep(2)
                busy, slowest = reading(port, paths)
                assert run.poll() is None, "the debates ended too soon"
            assert run.returncode == 0
            print(f"  {at_once} debates at once: {busy / idle:.2f} of that, p99 {slowest:.2f} s")


def on_two_cores(folder):
    site, cores = grown(folder, debates=DEBATES // 5), sorted(os.sched_getaffinity(0))[:2]
    for command in ("verify", "publish"):
        taken = []
        for own in (cores[:1], cores):
            os.sched_setaffinity(0, own)
            words = [command, *[folder / f"on-{len(own)}"] * (command == "publish")]
            taken.append(seconds(partial(cpu_of, site, *words)))
        one, two = taken
        print(
            f"{command}: {one:.1f} s on one core; {one / two:.2f} times as fast on two (want 1.6)"
        )


def a_million_events(folder):
    site = grown(folder, events=EVENTS)
    for words in (["verify"], ["publish", site.public]):
        began = time.perf_counter()
        cpu, megabytes = cpu_and_memory(COMMAND, "--home", site.path, *words)
        print(
            f"{words[0]} of {EVENTS:,} events: {time.perf_counter() - began:.0f} s, "
            f"{cpu:.0f} s of CPU, and {megabytes:.0f} MB in its largest process",
            flush=True,
        )


if __name__ == "__main__":
    for benchmark in chosen(after_one_event, while_debates_run, on_two_cores, a_million_events):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
