"""Whole trials of the real Harbor and the real Helix, with a scripted model and no container."""

import asyncio
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harbor.models.trajectories import Trajectory
from harbor.models.trial.config import TrialConfig
from harbor.trial.trial import Trial

INSTRUCTION = "--Put 42 in 'answer.txt', \"$(not run)\", s'il vous plaît."
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 40}}
DONE = {"content": "Done."}
HANG = "hang"


def command(line):
    function = {"name": "run_command", "arguments": json.dumps({"command": line})}
    return {"tool_calls": [{"index": 0, "id": "call", "type": "function", "function": function}]}


class ScriptedModel(BaseHTTPRequestHandler):
    """Answers each request with the next reply: a message, an HTTP status or HANG."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.replies.pop(0) if self.headers["Authorization"] == "Bearer right-key" else 401
        if reply == HANG:
            self.rfile.read()
            return
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json" if isinstance(reply, int) else "text/event-stream")
        self.end_headers()
        if isinstance(reply, int):
            self.wfile.write(b'{"error": {"message": "Incorrect API key provided"}}')
            return
        chunk = {"choices": [{"index": 0, "delta": reply, "finish_reason": "stop"}], "usage": USAGE}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    path = tmp_path_factory.mktemp("bin") / "helix"
    subprocess.run(["go", "build", "-o", path, "./cmd/helix"], cwd=Path(__file__).parents[2], check=True)
    return path


@pytest.fixture
def trial(binary, tmp_path, monkeypatch):
    """Gives a function that runs one trial, and returns its result and its trajectory."""
    files = {
        "instruction.md": INSTRUCTION,
        "task.toml": "",
        "environment/Dockerfile": "FROM scratch\n",
        "tests/test.sh": "#!/bin/sh\ncat answer.txt | grep -cx 42 > ../logs/verifier/reward.txt\n",
    }
    for name, content in files.items():
        (tmp_path / "task" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "task" / name).write_text(content)
    server = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("STAND_IN_ROOT", str(tmp_path / "root"))
    monkeypatch.setenv("HARBOR_TELEMETRY", "0")
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")

    async def run(config):
        return await (await Trial.create(TrialConfig.model_validate(config))).run()

    def run_trial(replies, key="right-key", model="openai/gpt-4o-mini", timeout=60, **options):
        server.replies = replies
        monkeypatch.setenv("OPENAI_API_KEY", key)
        agent = {"import_path": "helix_harbor:Helix", "model_name": model, "override_timeout_sec": timeout}
        config = {
            "task": {"path": tmp_path / "task"},
            "trials_dir": tmp_path,
            "trial_name": "trial",
            "agent": agent | {"kwargs": {"binary": str(binary)} | options},
            "environment": {"import_path": "stand_in:StandIn"},
        }
        result = asyncio.run(run(config))
        file = tmp_path / "trial/agent/trajectory.json"
        return result, Trajectory.model_validate_json(file.read_bytes()) if file.exists() else None

    yield run_trial
    server.shutdown()


def test_a_solved_task_has_a_reward_a_cost_and_a_whole_trajectory(trial):
    result, trajectory = trial([command("sh -c 'echo 42 > answer.txt; seq 2000'"), DONE])
    assert (result.exception_info, result.verifier_result.rewards) == (None, {"reward": 1})
    used = result.agent_result
    assert (used.n_input_tokens, used.n_cache_tokens, used.n_output_tokens) == (200, 80, 20)
    prompt, call, reply = trajectory.steps
    assert (prompt.source, prompt.message, reply.message) == ("user", INSTRUCTION, "Done.")
    assert "\n".join(map(str, range(1, 2001))) in call.observation.results[0].content
    assert used.cost_usd == pytest.approx(call.metrics.cost_usd + reply.metrics.cost_usd)
    assert used.cost_usd > 0
    assert result.agent_info.version == trajectory.agent.version


def test_a_run_that_ends_failed_is_left_to_the_verifier(trial):
    replies = [command("touch answer.txt"), DONE, DONE]
    result, trajectory = trial(replies, model="openai/unpriced", test="grep 42 answer.txt", flags="--max-iters 2")
    assert (result.exception_info, result.verifier_result.rewards) == (None, {"reward": 0})
    assert [step.source for step in trajectory.steps[-3:]] == ["agent", "system", "agent"]
    assert (trajectory.extra["runs"][0]["status"], result.agent_result.cost_usd) == ("failed", None)


def test_a_run_that_times_out_is_accounted_for(trial):
    result, trajectory = trial([command("true"), HANG], timeout=5)
    assert result.exception_info.exception_type == "AgentTimeoutError"
    assert (len(trajectory.steps), result.agent_result.n_input_tokens) == (2, 100)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"key": "wrong-key"}, "AgentAuthenticationError", "Incorrect API key"),
        ({"flags": "--no-such-flag"}, "NonZeroAgentExitCodeError", "unknown flag"),
        ({"binary": "no-such-helix"}, "RuntimeError", "--ak binary=PATH"),
        ({"model": "cohere/command"}, "ValueError", "anthropic, gemini, openai"),
    ],
)
def test_a_fault_reaches_harbor_with_its_cause(trial, options, kind, message):
    fault = trial([], **options)[0].exception_info
    assert fault.exception_type == kind
    assert message in fault.exception_message
