"""For the tests alone: an environment that is a folder of this machine, and isolates nothing."""

import asyncio
import os
import re
import shutil
import signal
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

CONTAINER_FOLDERS = re.compile(r"(?<![\w./-])/(?=(app|installed-agent|logs|tests)\b)")


class StandIn(BaseEnvironment):
    @staticmethod
    def type():
        return "stand-in"

    @property
    def capabilities(self):
        return EnvironmentCapabilities()

    def _validate_definition(self):
        pass

    def local(self, text):
        """Moves the container's paths in a text into the folder."""
        return CONTAINER_FOLDERS.sub(os.environ["STAND_IN_ROOT"] + "/", str(text))

    async def start(self, force_build):
        self.processes = []
        for folder in ["/app", "/logs/agent", "/logs/verifier", "/logs/artifacts"]:
            Path(self.local(folder)).mkdir(parents=True)

    async def stop(self, delete):
        for process in self.processes:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)

    async def upload_file(self, source_path, target_path):
        shutil.copyfile(source_path, self.local(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.local(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copyfile(self.local(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.local(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        if "apt-get" in command:
            return ExecResult(return_code=1)  # Nothing is installed on this machine.
        variables = {"PATH": os.environ["PATH"]} | (self._merge_env(env) or {})
        process = await asyncio.create_subprocess_exec(
            *["bash", "-c", self.local(command)],
            cwd=self.local(cwd or "/app"),
            env={name: self.local(value) for name, value in variables.items()},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        self.processes.append(process)
        stdout, stderr = await process.communicate()
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=process.returncode)
