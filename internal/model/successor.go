package model

import "errors"

// Replaceable is a model that the user did not choose, and so gives way to its
// successor once its vendor has ended it.
type Replaceable struct {
	Model
	Successor Successor
}

// Successor is the model that a vendor names in place of another.
type Successor struct {
	Name  string
	Model Model
	Info  Info
}

// SuccessorOf returns the model to go on with after m has failed with err, if there is one.
func SuccessorOf(m Model, err error) (Successor, bool) {
	replaceable, ok := m.(Replaceable)
	fault, isFault := errors.AsType[*Error](err)
	return replaceable.Successor, ok && isFault && fault.Retired
}
