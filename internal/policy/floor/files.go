package floor

import (
	"path"
	"slices"
	"strings"
)

const recursiveDelete = "it deletes recursively; delete files one at a time, by name"

// destructive refuses programs, or uses of them, whose harm cannot be undone.
func (in *inspector) destructive(name string, args []string) {
	family, _, _ := strings.Cut(name, ".") // mkfs.ext4 is mkfs
	switch family {
	case "rm", "grm":
		a := parse(args, "")
		in.refuseIf(a.has("-r -R --recursive"), recursiveDelete)
		in.refuseUnknowns(name, args)
		in.remove(a.operands...)
	case "rimraf":
		in.refuse(recursiveDelete)
	case "rsync":
		in.refuseIf(slices.ContainsFunc(args, makesRsyncDelete), recursiveDelete)
	case "shred", "srm":
		in.refuse("it destroys files beyond recovery")
	case "mkfs", "mke2fs", "mkswap", "newfs", "wipefs", "blkdiscard", "fdisk", "sfdisk", "sgdisk", "parted", "diskutil":
		in.refuse("it formats or partitions a disk")
	case "shutdown", "reboot", "halt", "poweroff":
		in.refuse("it stops the machine")
	case "systemctl":
		in.refuseIf(oneOf(parse(args, "").verb(), "reboot halt poweroff"), "it stops the machine")
	case "kill":
		in.refuseIf(len(args) > 1 && slices.Contains(args[1:], "-1"), "it signals every process; name the process")
	case "crontab":
		in.refuseIf(parse(args, "-u").has("-r"), "it deletes every scheduled job")
	case "chmod", "chown", "chgrp":
		a := parse(args, "")
		if a.has("-R --recursive") && a.anyOperand(in.isSystemOrHome) {
			in.refuse("it changes the permissions of the whole system or home folder")
		}
		in.write(a.after(1)...)
	}
}

func makesRsyncDelete(arg string) bool {
	if strings.HasPrefix(arg, "--del") {
		return arg != "--delay-updates"
	}
	return arg == "--remove-source-files"
}

// isSystemOrHome reports whether name is the root, the home folder, or directly in one of them.
func (in *inspector) isSystemOrHome(name string) bool {
	return oneOf(path.Dir(in.resolve(name)), "/ ~") || path.Clean(name) == "~"
}

// files notes what the common file programs read, write and remove.
func (in *inspector) files(name string, args []string) {
	switch name {
	case "cat", "tac", "nl", "head", "tail", "less", "more", "cut", "sort", "uniq", "diff", "cmp", "base64", "xxd", "od", "hexdump", "strings":
		in.read(parse(args, "").operands...)
	case "grep", "egrep", "fgrep", "rg":
		in.read(subjects(args, "-A -B -C -m -g -t --glob --type --include --exclude --exclude-dir")...)
	case "awk", "gawk":
		in.read(subjects(args, "-F -v")...)
	case "sed", "gsed", "perl":
		names := subjects(args, "")
		in.read(names...)
		if parse(args, "-e -f -I -M").has("-i --in-place") {
			in.write(names...)
		}
	case "tee", "touch", "mkdir", "truncate":
		in.write(parse(args, "-m -s -r -d -t --size --reference").operands...)
	case "rmdir", "unlink":
		in.remove(parse(args, "").operands...)
	case "cp", "mv", "ln", "install":
		in.transfer(name, parse(args, "-t -m -S --target-directory"))
	case "curl":
		in.write(optionValues(args, "-o --output")...)
	case "wget":
		in.write(optionValues(args, "-O -P --output-document")...)
	case "dd":
		for _, arg := range args {
			if from, ok := strings.CutPrefix(arg, "if="); ok {
				in.read(from)
			} else if to, ok := strings.CutPrefix(arg, "of="); ok {
				in.write(to)
			}
		}
	}
}

// subjects returns the files of a program whose first operand is a pattern or
// script, unless -e or -f gives that.
func subjects(args []string, valued string) []string {
	a := parse(args, valued+" -e -f --regexp --expression --file")
	if a.has("-e -f --regexp --expression --file") {
		return a.operands
	}
	return a.after(1)
}

func (in *inspector) transfer(program string, a arguments) {
	sources := a.operands
	targets := a.values("-t --target-directory")
	if len(targets) == 0 && len(sources) > 1 {
		last := len(sources) - 1
		targets = sources[last:]
		sources = sources[:last]
	}
	in.read(sources...)
	in.write(targets...)
	if program == "mv" {
		in.remove(sources...)
	}
}

func (in *inspector) read(names ...string) {
	for _, name := range names {
		in.Reads = append(in.Reads, in.resolve(name))
	}
}

func (in *inspector) remove(names ...string) {
	for _, name := range names {
		in.Removes = append(in.Removes, in.resolve(name))
	}
}

func (in *inspector) write(names ...string) {
	for _, name := range names {
		name = in.resolve(name)
		if device, ok := strings.CutPrefix(name, "/dev/"); ok {
			kind, _, _ := strings.Cut(device, "/")
			in.refuseIf(!oneOf(kind, "null zero full stdout stderr tty fd pts shm tcp udp"), "it writes to a device")
		}
		in.Writes = append(in.Writes, name)
	}
}
