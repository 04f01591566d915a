package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/helixcoder/helix/internal/base/text"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Time    string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Output  string `xml:",chardata"`
}

// WriteJUnit writes a test suite for each report.
func WriteJUnit(w io.Writer, reports ...Named) error {
	var suites []junitSuite
	for _, r := range reports {
		suites = append(suites, r.junit())
	}
	body, err := xml.MarshalIndent(struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}{Suites: suites}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	return err
}

// junit has a test case for each attempt. An incomplete eval gets one more, with
// an error, so that it never looks green.
func (r Report) junit() junitSuite {
	seconds := func(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
	s := r.Summary
	suite := junitSuite{Name: text.Clean(s.Suite + " on " + cmp.Or(s.Variant, s.Label()))}
	var totalMS int64
	for _, task := range r.Tasks {
		for _, a := range task.Attempts {
			ms := *cmp.Or(a.LatencyMS, new(int64))
			c := junitCase{Name: task.ID, Class: suite.Name, Time: seconds(ms)}
			if s.Samples > 1 {
				c.Name += fmt.Sprintf(" (sample %d)", a.Sample) // CI servers merge cases of one name
			}
			fault := &junitFault{text.Clean(a.Reason), string(a.Status), text.Clean(a.Output)}
			if a.Error {
				c.Error = fault
				suite.Errors++
			} else if !a.Passed {
				c.Failure = fault
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
			totalMS += ms
		}
	}
	if s.Incomplete {
		fault := &junitFault{Message: text.Clean(s.Stopped), Type: "incomplete"}
		suite.Cases = append(suite.Cases, junitCase{Name: "(the eval ran to its end)", Class: suite.Name, Time: seconds(0), Error: fault})
		suite.Errors++
	}
	suite.Tests = len(suite.Cases)
	suite.Time = seconds(totalMS)
	return suite
}
