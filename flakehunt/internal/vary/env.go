package vary

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Two values of a variable are not taken literally.
const (
	tempValue  = "temp" // a new directory in the run's temporary one
	unsetValue = "unset"
)

var locales = []string{"de_DE.UTF-8", "C", "en_US.UTF-8", unsetValue}

// wellKnown has the variables that differ between ordinary machines, with their usual values. None is a credential
// or a proxy. A directory is never unset, since its default is in the user's home.
var wellKnown = map[string][]string{
	"XDG_CONFIG_HOME": {tempValue}, "XDG_CACHE_HOME": {tempValue}, "XDG_DATA_HOME": {tempValue}, "XDG_STATE_HOME": {tempValue},
	"XDG_RUNTIME_DIR": {tempValue}, "XDG_CONFIG_DIRS": {tempValue}, "XDG_DATA_DIRS": {tempValue},
	"LANG": locales, "LC_ALL": locales, "LC_CTYPE": locales, "LC_MESSAGES": locales,
	"CI":        {"true", unsetValue},
	"NO_COLOR":  {"1", unsetValue},
	"TERM":      {"dumb", "xterm-256color", unsetValue},
	"COLORTERM": {"truecolor", unsetValue},
}

// umasks are those of Ubuntu's desktops, of hardened servers, and of most other machines.
var umasks = []string{"002", "077", "002", "022"}

// Env sets the umask, and the well-known variables that the tests read.
var Env = &Source{
	Name: "env", Doc: "the umask, and well-known variables that the tests read, such as XDG_CONFIG_HOME and NO_COLOR",
	Cause: "environment", NeedsOverlay: true, Exposure: 0.03,
	Remedy: Remedy{
		InTest: "Set the variable with t.Setenv, so that the machine's value plays no part.",
		InCode: "The code reads a variable that the test leaves to the machine: set it in the test with t.Setenv.",
	},
	keys: []key{
		{name: "env", repeats: true, write: func(c Conditions) []string { return c.Variables }, read: readVariable},
		{name: "umask", write: func(c Conditions) []string { return valueIf(c.Umask != "", c.Umask) }, read: readUmask},
	},
	copy:   func(c *Conditions, from Conditions) { c.Variables, c.Umask = from.Variables, from.Umask },
	rotate: rotateEnv,
	apply: func(c Conditions, launch *Launch) {
		items := slices.Concat(c.Variables, valueIf(c.Umask != "", "umask:"+c.Umask))
		launch.Env = append(launch.Env, "FLAKEHUNT_ENV="+strings.Join(items, ","))
		launch.addHook("env", 1) // the hooks read that variable
	},
}

// rotateEnv sets all the variables in one turn and a single one in the next, since one can override another.
func rotateEnv(c *Conditions, plan Plan, n int, _ *rand.Rand) {
	c.Variables, c.Umask = nil, umasks[n%len(umasks)]
	names, lap := slices.DeleteFunc(slices.Clone(plan.Seen.Variables), func(name string) bool { return wellKnown[name] == nil }), n/2
	if n%2 == 1 && len(names) > 0 {
		names, lap = names[lap%len(names):][:1], lap/len(names)
	}
	for _, name := range names {
		c.Variables = append(c.Variables, name+":"+wellKnown[name][lap%len(wellKnown[name])])
	}
}

var (
	variableValue = regexp.MustCompile(`^[\w.@-]+$`)
	umaskForm     = regexp.MustCompile(`^0*([0-7]{1,2})$`)
)

func readVariable(c *Conditions, item string) error {
	name, value, _ := strings.Cut(strings.Replace(item, "=", ":", 1), ":")
	name = strings.ToUpper(name)
	switch {
	case wellKnown[name] == nil:
		return fmt.Errorf("want NAME:VALUE with one of %s", strings.Join(slices.Sorted(maps.Keys(wellKnown)), ", "))
	case wellKnown[name][0] == tempValue && value != tempValue:
		return fmt.Errorf("want %s:temp, which is a temporary directory", name)
	case !variableValue.MatchString(value):
		return fmt.Errorf("want a value such as %s:%s, or %[1]s:unset", name, wellKnown[name][0])
	case slices.ContainsFunc(c.Variables, func(given string) bool { return strings.HasPrefix(given, name+":") }):
		return fmt.Errorf("%s is given twice", name)
	}
	c.Variables = append(c.Variables, name+":"+value)
	return nil
}

func readUmask(c *Conditions, value string) error {
	parts := umaskForm.FindStringSubmatch(value)
	if parts == nil {
		return errors.New("want an octal mask from 000 to 077")
	}
	c.Umask = fmt.Sprintf("%03s", parts[1])
	return nil
}
