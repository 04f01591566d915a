package chat

import "github.com/helixcoder/helix/protocol"

const (
	planContext = "[The user wants a plan before any change. Study the code, then give a short numbered plan: " +
		"the files and what changes in each, how it will be tested, and what is left for the user to decide.]"
	acceptPrompt = "The plan is accepted. Carry it out."
	initPrompt   = "Write an AGENTS.md for this repository, or improve the one that it has. First read its README, build files, " +
		"CI settings, any CLAUDE.md, and some code. Keep to what a newcomer could not guess: the commands to build, lint and " +
		"run one test, how the parts fit together, and the conventions that the code keeps. Stay under 60 lines, and state only what you saw."
)

// plan keeps the session read-only until a plan is accepted. Alone, it also leaves that mode.
func (m *model) plan(task string) {
	planning := task != "" || !m.planning
	m.setMode(m.readOnly, planning, func() {
		switch {
		case task != "":
			m.send(task)
		case planning:
			m.note("planning: nothing is changed until you accept a plan; /plan again leaves")
		default:
			m.note("no longer planning")
		}
	})
}

// proposing reports whether Enter would accept a plan.
func (m *model) proposing() bool { return m.planned && !m.busy() && m.editor.empty() }

func (m *model) acceptPlan() {
	m.setMode(m.readOnly, false, func() { m.dispatch(acceptPrompt) })
}

// setMode keeps the two apart, so that the end of planning does not lift --read-only.
func (m *model) setMode(readOnly, planning bool, then func()) {
	m.configure(protocol.Configure{ReadOnly: new(readOnly || planning)}, func() {
		m.readOnly = readOnly
		m.planning = planning
		m.planned = false
		then()
	})
}
