package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/snag/snag/flakehunt/internal/runner"
)

// keep leaves the binary, and a script that runs it under the exact conditions.
func (r *replayer) keep(ctx context.Context, job runner.Job) error {
	if r.Keep == "" {
		return nil
	}
	recipe, err := r.suite.Recipe(ctx, job)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(r.Keep)
	if err != nil {
		return err
	}
	program, err := os.ReadFile(recipe.Binary)
	if err != nil {
		return err
	}
	binary, script := filepath.Join(dir, filepath.Base(recipe.Binary)), filepath.Join(dir, "run.sh")
	text := fmt.Sprintf(`#!/bin/sh
# Runs the test under the replay's conditions. Arguments name a debugger: run.sh dlv exec
cd %s || exit
export %s
if [ "$1" = dlv ]; then set -- "$@" %[3]s --; else set -- "$@" %[3]s; fi
exec "$@" %s
`, runner.Quote(r.suite.Package.Dir), quoteAll(recipe.Env), runner.Quote(binary), quoteAll(recipe.Args))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(binary, program, 0o755); err != nil {
		return err
	}
	r.Say(fmt.Sprintf("kept the binary; to debug it: %s dlv exec", script))
	return os.WriteFile(script, []byte(text), 0o755)
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = runner.Quote(word)
	}
	return strings.Join(quoted, " ")
}
