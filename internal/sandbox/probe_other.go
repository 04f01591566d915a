//go:build !linux && !darwin

package sandbox

import "runtime"

func probe() support { return support{Obstacle: "Helix has one for Linux and macOS only"} }

func systemState() string { return runtime.GOOS }
