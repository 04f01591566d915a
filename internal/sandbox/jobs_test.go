//go:build unix

package sandbox

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestJobsShareALoopbackThatOthersCannotReach(t *testing.T) {
	each(t, []method{namespaces}, func(t *testing.T, s *site) {
		var jobs Jobs
		defer jobs.StopAll()
		job, err := jobs.Start(s.Sandbox, Command{Argv: []string{"sh", "-c", "readlink /proc/self/ns/net > net; exec sleep 600"}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		const same = `until [ -s net ]; do sleep 0.01; done; [ "$(readlink /proc/self/ns/net)" = "$(cat net)" ]`
		s.refuses(same)
		s.Sandbox = jobs.Beside(s.Sandbox)
		s.allows(same, "[ $PPID = 1 ]")
		s.refuses("touch /usr/made")
		jobs.StopAll()
		if !job.Ended() || !errors.Is(job.Err, context.Canceled) {
			t.Errorf("ended: %v, with %v", job.Ended(), job.Err)
		}
	})
}

func TestThereIsALimitOnJobs(t *testing.T) {
	s := newSite(t, "")
	var jobs Jobs
	defer jobs.StopAll()
	for i := range maxJobs + 1 {
		if _, err := jobs.Start(s.Sandbox, Command{Argv: []string{"sleep", "600"}}, nil); (err != nil) != (i == maxJobs) {
			t.Fatalf("job %d: %v", i+1, err)
		}
	}
}

func TestAStoppedJobStillReportsAPlantedHook(t *testing.T) {
	s := newSite(t, landlock)
	s.git("init")
	var jobs Jobs
	var warning string
	plant := Command{Argv: []string{"sh", "-c", "mkdir -p .git/hooks; echo x >.git/hooks/pre-commit; touch planted; exec sleep 600"}}
	if _, err := jobs.Start(s.Sandbox, plant, func(message string) { warning = message }); err != nil {
		t.Fatal(err)
	}
	_, _ = s.Run(t.Context(), Command{Argv: []string{"sh", "-c", "until [ -e planted ]; do sleep 0.01; done"}})
	jobs.StopAll()
	if !strings.Contains(warning, "hooks/pre-commit changed") || strings.Contains(warning, "cancel") {
		t.Errorf("the warning is %q", warning)
	}
}
