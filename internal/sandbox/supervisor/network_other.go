//go:build !linux

package supervisor

import "errors"

// Network is a private loopback that several commands share, which only Linux has.
type Network struct{}

// NewNetwork always fails.
func NewNetwork() (*Network, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Network) Close() {}
