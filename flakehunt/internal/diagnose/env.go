package diagnose

import (
	"slices"
	"strings"

	"github.com/snag/snag/flakehunt/internal/overlay"
	"github.com/snag/snag/flakehunt/internal/report"
	"github.com/snag/snag/flakehunt/internal/vary"
)

func envExplainer() Explainer {
	return Explainer{
		Source: vary.Env, explain: (*experiments).explainEnv,
		unsetOrder: 3, explainUnset: (*experiments).explainOwnEnv,
		describe: func(d Diagnosis, _ string) sentences {
			values := d.Evidence.Values
			if len(values.Failing) == 0 {
				return sentences{detail: "fails in this machine's environment, and passes with " + and(values.Passing), control: d.controlWith(vary.Env)}
			}
			return sentences{detail: "fails with " + and(values.Failing), control: "in this machine's environment"}
		},
	}
}

func (e *experiments) explainEnv(t Trial) (Diagnosis, bool) {
	t = e.fewestEnvItems(t, recurs)
	d, shown := e.confirm(t, vary.Env)
	if !shown {
		return d, false
	}
	d.Evidence.Pattern, d.Evidence.Values = envPattern(t), report.Tried{Failing: envInWords(t), Passing: []string{}}
	return e.withReadingLine(d, t, envSplit(t)), true
}

// explainOwnEnv explains a test that this machine's environment fails.
func (e *experiments) explainOwnEnv(t Trial) (Diagnosis, bool) {
	passing, found := e.passingValue(t, vary.Env)
	if !found {
		return Diagnosis{}, false
	}
	passing = e.fewestEnvItems(passing, passes)
	if !e.differs(t, passing) {
		return Diagnosis{}, false
	}
	d := Diagnosis{Cause: vary.Env.Cause, Replay: t, Control: &passing}
	d.Evidence.Pattern, d.Evidence.Values = envPattern(passing), report.Tried{Failing: []string{}, Passing: envInWords(passing)}
	trace := e.trace(passing)
	return d.pointingTo(e.decisiveSites(passing, trace, envSplit(passing), passes, recurs), trace), true
}

// fewestEnvItems keeps the variables, and the umask, that the answer needs.
func (e *experiments) fewestEnvItems(t Trial, want answer) Trial {
	const umask = ""
	with := func(items []string) Trial {
		only := vary.Conditions{Variables: slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == umask })}
		if slices.Contains(items, umask) {
			only.Umask = t.Umask
		}
		return t.with(vary.Env, only)
	}
	items := slices.Clone(t.Variables)
	if t.Umask != "" {
		items = append(items, umask)
	}
	fewest := with(minimal(items, func(items []string) bool { return e.try(with(items)) == want }))
	if fewest.sameConditions(t) || e.every(fewest.job(), e.repeats(), want) {
		return fewest
	}
	return t
}

func envPattern(t Trial) report.Pattern {
	if len(t.Variables) == 0 {
		return report.Umask
	}
	return ""
}

func envSplit(t Trial) overlay.Split {
	if len(t.Variables) == 0 {
		return overlay.Split{Kind: vary.FileCreate}
	}
	return overlay.Split{Kind: vary.EnvRead}
}

func envInWords(t Trial) (words []string) {
	for _, item := range t.Variables {
		switch name, value, _ := strings.Cut(item, ":"); value {
		case "temp":
			words = append(words, name+" set")
		case "unset":
			words = append(words, name+" unset")
		default:
			words = append(words, name+"="+value)
		}
	}
	if t.Umask != "" {
		words = append(words, "umask "+t.Umask)
	}
	return words
}
