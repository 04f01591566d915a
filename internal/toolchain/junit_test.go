package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
)

const twoTests = `<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="sum">
	<testcase name="adds é"><failure message="short">&#27;[31m1 is not 2&#27;[0m</failure></testcase>
	<testcase classname="a.B" name="zero"><system-out><![CDATA[<failure/>]]></system-out><flakyFailure/></testcase>
</testsuite></testsuites>`

// reportOf stands in for a command that prints output and then acts on its folder.
func reportOf(t *testing.T, output string, act func(dir string) error) (report, log string, err error) {
	dir := layOut(t, "out/stale.xml="+strings.ReplaceAll(twoTests, "zero", "stale"))
	var shown strings.Builder
	run, err := Prepare([]string{"./check"}, Place{Dir: dir, Reports: "./out/*.xml"}, &shown)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	_, _ = run.Write([]byte(output))
	if err := act(dir); err != nil {
		t.Fatal(err)
	}
	r, err := run.Report()
	return describe(r), shown.String(), err
}

func writing(content string) func(string) error {
	return func(dir string) error { return disk.Replace(filepath.Join(dir, "out/new.xml"), []byte(content), 0o644) }
}

func TestReportFiles(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(twoTests)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	const want = "runner \"JUnit\", counted true, ran 2, skipped 0, cut false\npassed a.B > zero\nfailed sum > adds é\n"
	for _, content := range []string{twoTests, "\ufeff" + twoTests, strings.ReplaceAll(twoTests, "\n", "\r\n"), wide} {
		got, log, err := reportOf(t, "", writing(content))
		if got != want || err != nil || log != "FAILED sum > adds é\n1 is not 2\n" {
			t.Errorf("%.20q: got %s%q, %v", content, got, log, err)
		}
	}
}

func TestNoFailureIsLost(t *testing.T) {
	const passing = `<testsuite name="s"><testcase name="a"/>`
	for content, output := range map[string]string{
		passing + `<error message="did not load"/></testsuite>`: "",
		passing + `</testsuite>`:                                "1..1\nnot ok 1 - b\n",
	} {
		if got, _, err := reportOf(t, output, writing(content)); err != nil || !strings.Contains(got, "\nfailed ") {
			t.Errorf("%s: got %s%v", content, got, err)
		}
	}
}

func TestBadReportFiles(t *testing.T) {
	outside := layOut(t, "secret.xml="+twoTests)
	for _, c := range []struct {
		want string
		act  func(string) error
	}{
		{"wrote no file", func(string) error { return nil }},
		{"wrote no file", writing("")},
		{"wrote no file", func(dir string) error { return os.Symlink(outside+"/secret.xml", dir+"/out/new.xml") }},
		{"out/new.xml cannot be read: XML syntax error on line 3", writing(twoTests[:150])},
		{"not JUnit XML", writing("<project><testsuite/></project>")},
		{"not JUnit XML", writing("3 passed")},
		{"nested more than", writing(strings.Repeat("<testsuite>", 1000))},
		{"invalid character entity", writing(`<!DOCTYPE t [<!ENTITY a "aa">]><testsuite name="&a;"/>`)},
		{"reports pass 256", func(dir string) error { return os.Truncate(dir+"/out/stale.xml", 1<<40) }},
	} {
		if got, _, err := reportOf(t, "", c.act); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(got, "cut true") {
			t.Errorf("got %s%v, want %q", got, err, c.want)
		}
	}
	for glob, ok := range map[string]bool{"**/TEST-*.xml": true, "./a.xml": true, "/tmp/a.xml": false, "../a.xml": false, "a[.xml": false} {
		if err := CheckReportGlob(glob); (err == nil) != ok {
			t.Errorf("%s: %v", glob, err)
		}
	}
}

func FuzzReportFiles(f *testing.F) {
	f.Add(twoTests)
	f.Add(`{"examples": [{"status": "failed"}], "messages": ["An error occurred while loading ./a.rb.\n"]}`)
	for _, a := range samples(f) {
		for _, file := range a.Files {
			if strings.HasPrefix(file.Name, "report:") {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		var r filedReport
		_ = readJUnit(text.Decode([]byte(content)), &r)
		_ = readRSpec(content, &r)
		_ = readBunReport(text.Decode([]byte(content)), &r)
		if len(r.Tests) > r.Ran+r.Skipped || strings.ContainsAny(describe(r.Report), "\x1b\r\x00") {
			t.Errorf("got %q", describe(r.Report))
		}
	})
}
