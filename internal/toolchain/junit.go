package toolchain

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const maxSuiteDepth = 100

// JUnit XML has no standard. These are the parts on which its writers agree.
type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *struct{}    `xml:"skipped"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

func (f junitFault) String() string { return cmp.Or(strings.TrimSpace(f.Detail), f.Message) }

// readJUnit adds the tests of one file to a report.
func readJUnit(content string, into *filedReport) error {
	// Runners copy colours into their reports, though XML forbids the escape character.
	content = strings.NewReplacer("&#27;", "\x1b", "&#x1b;", "\x1b", "&#x1B;", "\x1b").Replace(content)
	decoder := xml.NewDecoder(strings.NewReader(text.Clean(content)))
	// The content is text already, whatever its first line says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var suites []string // the names of those that are open
	isJUnit := false
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && isJUnit:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it is not JUnit XML, since it has no <testsuite>: have --test-report match only such files")
		case err != nil:
			return err
		case len(suites) > maxSuiteDepth:
			return fmt.Errorf("its suites are nested more than %d deep", maxSuiteDepth)
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		switch start.Name.Local {
		case "testsuites":
			isJUnit = true
		case "testsuite":
			isJUnit = true
			suites = append(suites, attribute(start, "name"))
		case "testcase":
			var test junitCase
			err = decoder.DecodeElement(&test, &start)
			test.addTo(into, suites)
		case "failure", "error": // of a whole suite, as when its file does not load
			var fault junitFault
			err = decoder.DecodeElement(&fault, &start)
			into.addTest(cmp.Or(joinNames(suites...), "the suite"), Failed, fault.String())
		default:
			err = decoder.Skip()
		}
		if err != nil {
			return err
		}
	}
}

func (c junitCase) addTo(report *filedReport, suites []string) {
	group := c.Class
	// Where the outermost suite is the test's file, the suites say more than the class.
	if group == "" || (len(suites) > 0 && suites[0] != "" && suites[0] == c.File) {
		group = joinNames(suites...)
	}
	name := joinNames(strings.TrimPrefix(group, "./"), c.Name)
	if group == c.Name {
		name = c.Name
	}
	faults := slices.Concat(c.Failures, c.Errors)
	switch {
	case len(faults) > 0:
		report.addTest(name, Failed, faults[0].String())
	case c.Skipped != nil, c.Status == "notrun", c.Status == "disabled":
		report.addTest(name, Skipped, "")
	default:
		report.addTest(name, Passed, "")
	}
}

func joinNames(names ...string) string {
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	return strings.Join(given, " > ")
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return text.Head(a.Value, maxName)
		}
	}
	return ""
}
