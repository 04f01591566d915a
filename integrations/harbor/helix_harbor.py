"""Runs Helix on Harbor's tasks: `harbor run --agent helix_harbor:Helix`."""

import shlex
import shutil
import tempfile
from pathlib import Path
from typing import override

from harbor.agents.agent_auth_resolution import ModelConnectionSpec
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from pydantic import Field

BINARY = "/installed-agent/helix"
PROMPT = "/installed-agent/prompt.txt"
STATE = "/installed-agent/state"

# For each of Harbor's providers: Helix's name for it, and the variables of its key and its host.
PROVIDERS = {
    "anthropic": ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "gemini": ("google", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"),
    "openai": ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
}


class HelixOptions(InstalledAgentOptions):
    binary: str = Field(default="helix", description="A Helix on this machine, built for the task's container.")
    test: str | None = Field(default=None, description="The command that verifies a change. By default none does.")
    flags: str = Field(default="", description="More flags for `helix run`, such as '--max-cost 2'.")


class Helix(BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True, base_url=True, reasoning_effort=True)
    MODEL_CONNECTION = ModelConnectionSpec(default_provider="anthropic")
    options_model = HelixOptions
    options: HelixOptions

    @staticmethod
    @override
    def name() -> str:
        return "helix"

    @override
    def get_version_command(self) -> str:
        return f"{BINARY} --version"

    @override
    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("helix ")

    @override
    async def install(self, environment: BaseEnvironment) -> None:
        binary = shutil.which(self.options.binary)
        if binary is None:
            raise RuntimeError(
                f"{self.options.binary} is no program: name a Linux build of Helix with --ak binary=PATH"
            )
        await environment.upload_file(Path(binary).resolve(), BINARY)
        await self.exec_as_root(environment, f"chmod 755 {BINARY} && mkdir -p -m 777 {STATE}")
        certificates = await environment.exec("test -s /etc/ssl/certs/ca-certificates.crt")
        if certificates.return_code != 0:
            await self.ensure_system_dependencies(environment, ("ca_certificates",))

    @override
    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        arguments, variables = self._invocation()
        # A file has neither the size limit nor the quoting of a command line.
        with tempfile.TemporaryDirectory() as folder:
            prompt = Path(folder, "prompt.txt")
            prompt.write_text(instruction, encoding="utf-8")
            prompt.chmod(0o644)
            await environment.upload_file(prompt, PROMPT)
        events = shlex.quote(str(self.environment_logs_dir / "events.jsonl"))
        # Exit 1 covers both an unsolved task, which is the verifier's to judge, and
        # a fault such as a rate limit, which Harbor must hear of in order to retry.
        command = (
            f"{shlex.join(arguments)} < {PROMPT} > {events}; "
            f'[ $? -le 1 ] && tail -n 1 {events} | grep \'"type":"run.completed"\' && '
            f'! tail -n 1 {events} | grep -q \'"status":"error"\''
        )
        try:
            await self.exec_as_agent(environment, command, env=variables)
        finally:
            await self._export_trajectory(environment, events)

    def _invocation(self) -> tuple[list[str], dict[str, str]]:
        """Returns the command line of the run, and its variables."""
        connection = self.model_connection
        if connection.provider not in PROVIDERS or not connection.model_id:
            raise ValueError(f"give --model as PROVIDER/MODEL, where PROVIDER is one of {', '.join(PROVIDERS)}")
        provider, key_variable, host_variable = PROVIDERS[connection.provider]

        # The container is disposable, and is the only sandbox that a task expects.
        variables = {"HELIX_SANDBOX": "1", "HELIX_HOME": STATE}
        if connection.api_key:
            variables[key_variable] = connection.api_key
        if connection.user_supplied_base_url:
            variables[host_variable] = connection.user_supplied_base_url

        arguments = [BINARY, "run", "--json", "--workspace", ".", "--provider", provider]
        arguments += ["--model", connection.model_id, "--autonomy", "--allow-exec", "--allow-net", "--sandbox", "off"]
        arguments += ["--test", self.options.test] if self.options.test else ["--no-test"]
        if self.options.reasoning_effort:
            arguments += ["--effort", self.options.reasoning_effort]
        return [*arguments, *shlex.split(self.options.flags), "-"], variables

    async def _export_trajectory(self, environment: BaseEnvironment, events: str) -> None:
        """Writes what the session holds so far, so that a run that timed out is accounted for too."""
        session = f'$(sed -n \'1s/.*"session":"\\([^"]*\\)".*/\\1/p\' {events})'
        target = shlex.quote(str(self.environment_logs_dir / "trajectory.json"))
        command = f'{BINARY} sessions export --format atif "{session}" > {target} || rm -f {target}'
        await environment.exec(command, env={"HELIX_HOME": STATE}, timeout_sec=60)

    @override
    def populate_context_post_run(self, context: AgentContext) -> None:
        file = self.logs_dir / "trajectory.json"
        if not file.exists():
            return
        totals = Trajectory.model_validate_json(file.read_bytes()).final_metrics
        if totals is not None:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd
