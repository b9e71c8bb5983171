//go:build ignore

package os

import (
	"internal/stringslite"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname fhNoteUse runtime.fhNoteUse
func fhNoteUse(what, name string)

//go:linkname fhHidesVariable runtime.fhHidesVariable
func fhHidesVariable() bool

//go:linkname fhHidesUmask runtime.fhHidesUmask
func fhHidesUmask() bool

type fhVariable struct {
	name, value string
	inherited   string
	wasSet      bool
}

var (
	fhVariables      []fhVariable
	fhUmaskIsVaried  bool
	fhInheritedUmask int
)

// init applies FLAKEHUNT_ENV, "NAME:VALUE,umask:OCTAL", before any package outside the standard library starts.
func init() {
	text, _ := syscall.Getenv("FLAKEHUNT_ENV")
	if text == "" {
		return
	}
	syscall.Unsetenv("FLAKEHUNT_ENV")
	for text != "" {
		var item string
		item, text, _ = stringslite.Cut(text, ",")
		name, value, _ := stringslite.Cut(item, ":")
		if name == "umask" {
			fhSetUmask(value)
		} else {
			fhSetVariable(name, value)
		}
	}
}

func fhSetUmask(octal string) {
	mask := 0
	for _, digit := range octal {
		mask = mask*8 + int(digit-'0')
	}
	fhUmaskIsVaried, fhInheritedUmask = true, syscall.Umask(mask)
}

func fhSetVariable(name, value string) {
	v := fhVariable{name: name, value: value}
	v.inherited, v.wasSet = syscall.Getenv(name)
	// A go command that the test starts must still find its build cache and its settings.
	switch name {
	case "XDG_CACHE_HOME":
		fhPinGoPath("GOCACHE", UserCacheDir, "/go-build")
	case "XDG_CONFIG_HOME":
		fhPinGoPath("GOENV", UserConfigDir, "/go/env")
	}
	if value == "temp" {
		dir, err := MkdirTemp("", "env")
		if err != nil {
			panic(err)
		}
		v.value = dir
	}
	if value == "unset" {
		v.value = ""
		syscall.Unsetenv(name)
	} else {
		syscall.Setenv(name, v.value)
	}
	fhVariables = append(fhVariables, v)
}

func fhPinGoPath(name string, base func() (string, error), below string) {
	given, _ := syscall.Getenv(name)
	if dir, err := base(); err == nil && given == "" {
		syscall.Setenv(name, dir+below)
	}
}

// fhGetenv gives the inherited value to the sites that a split leaves out, unless the test has set its own.
func fhGetenv(name string) (string, bool) {
	fhNoteUse("variable", name)
	value, set := syscall.Getenv(name)
	for _, v := range fhVariables {
		if v.name == name && v.value == value && fhHidesVariable() {
			return v.inherited, v.wasSet
		}
	}
	return value, set
}

// fhBeforeCreate gives the inherited umask to the sites that a split leaves out.
func fhBeforeCreate() (after func()) {
	if !fhHidesUmask() {
		return func() {}
	}
	varied := syscall.Umask(fhInheritedUmask)
	return func() { syscall.Umask(varied) }
}
