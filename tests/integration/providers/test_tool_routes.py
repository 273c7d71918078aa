"""Command-line routes, against stand-in programs. No real tool is ever run."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from onrecord.adapters.providers.tools import supervisor
from onrecord.domain.content.validation import Refused
from onrecord.domain.events.attempts import Cause, Usage
from support.processes import has_ended
from support.provider import wait_until
from support.site import TITLE, attempts

PRELUDE = """#!{python}
import json, os, subprocess, sys, time
sys.path.insert(0, {tests!r})
from support.answers import usual_answer
given = sys.stdin.read()
if "--prompt-file" in sys.argv:
    prompt = open(sys.argv[sys.argv.index("--prompt-file") + 1]).read()
else:
    prompt = json.loads(given)["message"]["content"] if given.startswith("{{") else given
seen = dict(argv=sys.argv[1:], given=given, prompt=prompt, env=dict(os.environ), files=os.listdir())
with open({log!r}, "a") as log:
    log.write(json.dumps(seen) + "\\n")
answer = usual_answer("a", prompt, {{}})
def say(**line):
    print(json.dumps(line), flush=True)
"""
USAGE = "usage=dict(input_tokens=7, output_tokens=3)"
ANSWERS = {
    "claude-cli": "print('Warming up')\n"
    f"say(type='result', subtype='success', result=answer, {USAGE})",
    "codex-cli": "say(type='error', message='Reconnecting')\n"
    "for text in ('Let me think.', answer):\n"
    "    say(type='item.completed', item=dict(type='agent_message', text=text))\n"
    f"say(type='turn.completed', {USAGE})",
    "grok-cli": f"print(json.dumps(dict(text=answer, stopReason='end_turn', {USAGE}), indent=2))",
    "antigravity-cli": f"result = dict(status='SUCCESS', response=answer, {USAGE})\n"
    "say(event='result', result=result)",
}
USES_A_TOOL = {
    "claude-cli": "say(type='assistant', message=dict(content=[dict(type='tool_use')]))\n",
    "codex-cli": "say(type='item.completed', item=dict(type='command_execution'))\n",
    "grok-cli": "say(text='', stopReason='max_turn_requests'); sys.exit()\n",
    "antigravity-cli": "say(event='result', result=dict(status='SUCCESS', denied_actions=[1]))\n",
}


class StandIn:
    def __init__(self, folder):
        self.file, self.log = folder / "stand-in", folder / "seen.jsonl"

    def does(self, code):
        tests = str(Path(__file__).parents[2])
        self.file.write_text(
            PRELUDE.format(python=sys.executable, tests=tests, log=str(self.log)) + code
        )
        self.file.chmod(0o755)
        return str(self.file)

    def seat(self, route, code=None, **more):
        return {
            "route": route,
            "base_url": None,
            "command": self.does(code or ANSWERS[route]),
            **more,
        }

    def seen(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture
def tool(tmp_path):
    return StandIn(tmp_path)


@pytest.mark.parametrize("route", ANSWERS)
def test_a_tool_debates_from_an_empty_folder_and_cannot_be_told_to_read_a_file(site, tool, route):
    record = site.configure(a=tool.seat(route)).debate("--details", "Read @notes.txt; $(id)")
    asked = attempts(record, "a")
    assert {(a["outcome"], a["input_tokens"], a["cost_usd"]) for a in asked} == {
        ("answer", 7, None)
    }
    assert [each["prompt"] for each in tool.seen()] == [each["prompt"] for each in asked]
    assert ("Read ＠notes.txt; $(id)" in asked[0]["prompt"], asked[0]["escape"]) == (
        True,
        "no-mentions.v1",
    )
    assert "@notes.txt" in attempts(record, "b")[0]["prompt"]
    first = tool.seen()[0]
    assert (first["files"], "OPENROUTER_API_KEY" in first["env"]) == ([], False)
    assert not any("notes" in word for word in first["argv"])
    assert str(tool.file).encode() not in site.all_bytes(site.publish())
    assert site.json("verify")["ok"]


def test_tools_and_search_are_turned_off_unless_the_operator_gives_other_flags(ask, tool):
    for route in ANSWERS:
        ask(**tool.seat(route))
    ask(**tool.seat("codex-cli", args=("run", "--as={model}", "two words")))
    claude, codex, grok, antigravity, own = (" ".join(each["argv"]) for each in tool.seen())
    assert "--tools  --safe-mode" in claude
    assert json.loads(tool.seen()[0]["given"])["client_composed"] is True
    assert "--sandbox read-only" in codex
    assert 'web_search="disabled"' in codex
    for name in ("apps", "multi_agent", "view_image"):
        assert f"-c features.{name}=false" in codex
    assert '--settings {"switchModelsOnFlag":false}' in claude
    assert "--disable-web-search" in grok
    assert "--deny Read" in grok
    assert "--sandbox" in antigravity
    assert own == "run --as=m two words"


@pytest.mark.parametrize("route", ANSWERS)
def test_using_a_tool_or_saying_nothing_is_a_counted_failure(ask, tool, route):
    assert ask(**tool.seat(route, USES_A_TOOL[route] + ANSWERS[route])).failure is Cause.USED_TOOL
    assert ask(**tool.seat(route, "pass")).failure is Cause.EMPTY


@pytest.mark.parametrize(
    ("route", "code", "cause"),
    [
        ("claude-cli", "say(type='result', is_error=True, result='Not logged in')", Cause.KEY),
        ("claude-cli", "say(type='result', is_error=True, api_error_status=429)", Cause.RATE_LIMIT),
        (
            "claude-cli",
            "say(type='result', result='Cu', stop_reason='max_tokens')",
            Cause.OUT_OF_ROOM,
        ),
        ("claude-cli", "sys.exit('error: unknown option --safe-mode')", Cause.BAD_REQUEST),
        ("codex-cli", "say(type='turn.failed', error=dict(message='usage limit'))", Cause.CREDIT),
        ("codex-cli", "say(type='turn.failed', error='last status: 429')", Cause.RATE_LIMIT),
        ("claude-cli", "sys.exit(127)", Cause.BAD_REQUEST),
        ("claude-cli", "sys.exit('Unable to connect to API (ENOTFOUND)')", Cause.UNREACHABLE),
        ("antigravity-cli", """sys.exit('AGY_ERROR: {"code":401}')""", Cause.KEY),
        ("grok-cli", "say(type='error', message='503 Service Unavailable')", Cause.OUTAGE),
        ("codex-cli", "say(type='turn.started')", Cause.SERVER_ERROR),
        ("grok-cli", "say(type='error', message='It broke'); sys.exit(1)", Cause.SERVER_ERROR),
        ("antigravity-cli", ANSWERS["antigravity-cli"] + "; sys.exit(3)", Cause.SERVER_ERROR),
        ("grok-cli", "sys.exit('Error: Not signed in. Run grok login')", Cause.KEY),
        (
            "grok-cli",
            "say(type='error', message='You’ve hit the rate limit for your plan.')",
            Cause.RATE_LIMIT,
        ),
        ("grok-cli", "sys.exit('Grok Build usage balance exhausted')", Cause.CREDIT),
        ("grok-cli", "sys.exit('error: bwrap exec failed: No such file')", Cause.BAD_REQUEST),
        ("codex-cli", "sys.exit('bwrap: No permissions for a namespace')", Cause.BAD_REQUEST),
        (
            "grok-cli",
            "say(text='', stopReason='cancelled'); sys.exit('Error: max turns reached')",
            Cause.BAD_REQUEST,
        ),
        (
            "grok-cli",
            "say(type='error', message='max_turns exceeded: limit is 1, but got 5 messages')",
            Cause.BAD_REQUEST,
        ),
        (
            "grok-cli",
            "say(stopReason='max_turn_requests'); sys.exit('Error: max turns reached')",
            Cause.USED_TOOL,
        ),
        ("grok-cli", "say(text='Not signed in', stopReason='end_turn')", None),
        (
            "antigravity-cli",
            "say(event='result', result=dict(status='ERROR', error='HTTP 429 RESOURCE_EXHAUSTED'))",
            Cause.RATE_LIMIT,
        ),
        ("antigravity-cli", "sys.exit('error: invalid model selection')", Cause.BAD_REQUEST),
        ("codex-cli", "while True: print('x' * 1_000_000)", Cause.TOO_LARGE),
    ],
)
def test_each_failure_gets_its_label(ask, tool, route, code, cause):
    assert ask(**tool.seat(route, code)).failure is cause


@pytest.mark.parametrize(
    ("route", "line", "cause"),
    [
        ("codex-cli", "type='item.started', item=dict(type='collab_tool_call')", Cause.USED_TOOL),
        ("antigravity-cli", "step_update=dict(step_type='tool')", Cause.USED_TOOL),
        ("antigravity-cli", "step_update=dict(step_type='subagent')", Cause.USED_TOOL),
        ("antigravity-cli", "step_update=dict(step_type='agent_response')", None),
        ("codex-cli", "type='item.completed', item=dict(type='error', message='Slow')", None),
    ],
)
def test_a_tool_use_is_found_among_other_steps(ask, tool, route, line, cause):
    assert ask(**tool.seat(route, f"say({line})\n{ANSWERS[route]}")).failure is cause


@pytest.mark.parametrize(
    ("route", "notice", "cause"),
    [
        ("claude-cli", "type='system', subtype='model_refusal_fallback'", Cause.REFUSAL),
        ("claude-cli", "type='system', subtype='model_fallback'", Cause.OUTAGE),
        (
            "codex-cli",
            "type='item.completed', item=dict(type='error', message='model rerouted: m -> n')",
            Cause.OUTAGE,
        ),
    ],
)
def test_another_models_answer_is_never_the_seats(ask, tool, route, notice, cause):
    other = "message=dict(model='n', content=[dict(type='thinking', thinking='Hm')])"
    reply = ask(**tool.seat(route, f"say({notice})\nsay({other})\n{ANSWERS[route]}"))
    assert (reply.failure, reply.text, reply.reasoning) == (cause, None, None)
    assert (reply.receipt.served_model, reply.usage.input_tokens) == (None, 7)


APART = "input_tokens=10, cache_read_input_tokens=70, cache_creation_input_tokens=20"


@pytest.mark.parametrize(
    ("route", "counts", "written"),
    [
        ("claude-cli", f"{APART}, output_tokens_details=dict(thinking_tokens=5)", 20),
        ("grok-cli", f"{APART}, reasoning_tokens=5", 20),
        (
            "codex-cli",
            "input_tokens=100, cached_input_tokens=70, cache_write_input_tokens=20, "
            "reasoning_output_tokens=5",
            20,
        ),
        ("antigravity-cli", "input_tokens=30, cache_read_tokens=70, thinking_tokens=5", None),
    ],
)
def test_cached_tokens_are_part_of_the_input(ask, tool, route, counts, written):
    code = ANSWERS[route].replace(USAGE, f"usage=dict(output_tokens=9, {counts})")
    assert ask(**tool.seat(route, code)).usage == Usage(
        100, 9, 5, cached_tokens=70, cache_write_tokens=written
    )


def test_groks_reasoning_is_kept_apart_and_a_failure_keeps_its_counts(ask, tool):
    reply = ask(**tool.seat("grok-cli", "say(text='Yes', thought='Hm', stopReason='end_turn')"))
    assert (reply.text, reply.reasoning) == ("Yes", "Hm")
    failed = ask(**tool.seat("grok-cli", f"say(type='error', message='It broke', {USAGE})"))
    assert failed.usage == Usage(7, 3)


@pytest.mark.parametrize(
    ("route", "flag"), [("grok-cli", "--reasoning-effort"), ("antigravity-cli", "--effort")]
)
def test_an_effort_is_passed_on_and_passes_the_audit(site, tool, route, flag):
    site.configure("a", a=tool.seat(route, effort="high")).debate()
    assert tool.seen()[0]["argv"][:2] == [flag, "high"]
    assert site.json("verify")["ok"]


def test_a_tool_gets_its_own_login_and_no_others(ask, tool, monkeypatch):
    logins = {"CLAUDE_CODE_OAUTH_TOKEN", "CODEX_HOME", "GROK_HOME"}
    for name in logins:
        monkeypatch.setenv(name, "made-up")
    for route in ANSWERS:
        ask(**tool.seat(route))
    given = [logins & each["env"].keys() for each in tool.seen()]
    assert given == [{"CLAUDE_CODE_OAUTH_TOKEN"}, {"CODEX_HOME"}, {"GROK_HOME"}, set()]


def test_a_login_token_that_a_tool_prints_is_not_stored(site, tool, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", token := "quixoticzebra4417quixotic")
    echo = "answer += os.environ['CLAUDE_CODE_OAUTH_TOKEN']\n" + ANSWERS["claude-cli"]
    site.configure("a", a=tool.seat("claude-cli", echo)).debate()
    assert token.encode() not in site.all_bytes()


def test_a_program_that_cannot_start_is_the_operators_to_fix(ask, tool):
    seat = tool.seat("claude-cli")
    tool.file.write_text("#!/no/such/interpreter\n")
    reply = ask(**seat)
    assert (reply.failure, reply.message) == (Cause.BAD_REQUEST, "No such file or directory")


FAMILY = """
def sleeper(**how):
    return subprocess.Popen(['sleep', '60'], **how).pid
family = dict(supervisor=os.getppid(), tool=os.getpid(), child=sleeper())
family['detached'] = sleeper(start_new_session=True)
if sys.platform == 'linux':
    daemon = ['sh', '-c', 'sleep 60 >/dev/null & echo $!']
    family['orphan'] = int(subprocess.check_output(daemon, start_new_session=True))
with open({file!r} + '.new', 'w') as file:
    json.dump([os.getcwd(), family], file)
os.rename(file.name, {file!r})
"""


@pytest.mark.parametrize(
    ("then", "failure"), [("time.sleep(60)", Cause.TIMEOUT), (ANSWERS["claude-cli"], None)]
)
def test_a_tools_children_end_with_it(ask, tool, tmp_path, then, failure):
    code = FAMILY.format(file=str(file := tmp_path / "family")) + then
    assert ask(**tool.seat("claude-cli", code, timeout_s=5 if failure else 30)).failure is failure
    _, family = json.loads(file.read_text())
    wait_until(lambda: all(map(has_ended, family.values())), seconds=5)


@pytest.fixture
def hanging(site, tool, tmp_path):
    """A debate whose tool never answers, the tool's folder, and its processes."""
    code = FAMILY.format(file=str(file := tmp_path / "family")) + "time.sleep(60)"
    running = site.configure("a", a=tool.seat("grok-cli", code)).spawn_debate()
    wait_until(file.exists)
    folder, family = json.loads(file.read_text())
    assert not any(map(has_ended, family.values()))
    return running, Path(folder), family


def test_a_tool_its_children_and_its_prompt_go_when_onrecord_is_killed(hanging):
    running, folder, family = hanging
    assert (folder.parent / "prompt.txt").exists()
    running.kill()
    wait_until(lambda: all(map(has_ended, family.values())), seconds=10)
    assert not folder.parent.exists()


def test_a_tools_group_ends_even_if_its_supervisor_is_killed_too(hanging):
    running, _, family = hanging
    running.send_signal(signal.SIGSTOP)
    os.kill(family["supervisor"], signal.SIGKILL)
    running.kill()
    wait_until(lambda: has_ended(family["tool"]) and has_ended(family["child"]), seconds=10)
    for name in family.keys() & {"detached", "orphan"}:
        os.kill(family[name], signal.SIGKILL)


def test_ps_finds_the_descendants_where_there_is_no_proc():
    script = ["sh", "-c", "sleep 60 & echo $!; wait"]
    with subprocess.Popen(script, stdout=subprocess.PIPE) as shell:
        sleeper = int(shell.stdout.readline())
        below_shell, below_us = (
            supervisor.descendants(each, supervisor.from_ps) for each in (shell.pid, os.getpid())
        )
        os.kill(sleeper, signal.SIGKILL)
    assert below_shell == {sleeper}
    assert below_us >= {shell.pid, sleeper}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"command": "no-such-program"}, "was not found"),
        ({"temperature": 0}, "cannot be given temperature"),
        ({"model": "--help"}, "misread"),
        ({"args": ("--config", "/home/me/secrets.toml")}, "are published"),
    ],
)
def test_a_seat_that_could_never_work_is_refused(ask, tool, settings, message):
    with pytest.raises(Refused, match=message):
        ask(**tool.seat("claude-cli") | settings)


def test_a_strangers_issue_reaches_a_tool_only_if_the_operator_opts_in(site, tool):
    run = ("solutions", "run", "--title", TITLE, "--from-stranger")
    site.configure(a=tool.seat("claude-cli"))
    assert "strangers = true" in site.refusal(*run, "--models", "a,b")
    assert "Leaving out a" in site.cli(*run).stderr
    assert "strangers = true" in site.configure("abcde", e=tool.seat("claude-cli")).refusal(
        "solutions", "group", "solutions-1", "--grouper", "e"
    )
    assert not tool.log.exists()
    site.configure(a=tool.seat("claude-cli", strangers=True)).cli(*run)
    assert tool.seen()
    assert site.audits_pass()


def test_an_address_that_a_tool_repeats_is_still_screened_and_can_be_redacted(site, tool):
    echo = "answer = prompt\n" + ANSWERS["claude-cli"]
    site.configure("a", a=tool.seat("claude-cli", echo)).debate(
        "--details", "Ask zebra@mail.nowhere"
    )
    assert b"zebra" not in site.all_bytes(site.publish())
    site.cli(
        "redact", "--phrase-file", site.file("p", "zebra@mail.nowhere"), "--reason", "r", "--yes"
    )
    assert b"zebra" not in site.all_bytes()


CLAUDE_BILL = (
    "say(type='system', subtype='init', apiKeySource={!r})\n"
    f"say(type='result', subtype='success', result='Hi', total_cost_usd=0.25, {USAGE})"
)


@pytest.mark.parametrize(
    ("route", "code", "cost"),
    [
        ("claude-cli", CLAUDE_BILL.format("/login managed key"), 250_000_000),
        ("claude-cli", CLAUDE_BILL.format("none"), None),
        ("grok-cli", f"say(text='Hi', stopReason='end_turn', total_cost_usd=1, {USAGE})", 10**9),
    ],
)
def test_a_tool_that_is_logged_in_with_an_api_key_reports_its_cost(ask, tool, route, code, cost):
    reply = ask(**tool.seat(route, code))
    assert (reply.text, reply.usage.cost) == ("Hi", cost)
