package plan

import (
	"errors"
	"fmt"
)

var (
	// ErrInvalid marks a request that is wrong in itself, whatever room the plan has.
	ErrInvalid = errors.New("invalid")
	// ErrRejected marks a sound request that the plan will not hold. The error
	// also wraps the reason given by the policy or the agent.
	ErrRejected = errors.New("rejected")
	// ErrLimit marks an invalid request that passes one of the stated limits on size.
	ErrLimit = fmt.Errorf("%w: past a limit", ErrInvalid)
)

// verdictError is a cause that also matches one of the errors above.
type verdictError struct{ verdict, cause error }

func (e *verdictError) Error() string { return e.cause.Error() }
func (e *verdictError) Unwrap() error { return e.cause }

func (e *verdictError) Is(target error) bool {
	return target == e.verdict || target == ErrInvalid && e.verdict == ErrLimit
}

func rejected(cause error) error { return &verdictError{ErrRejected, cause} }

func invalid(format string, args ...any) error {
	return &verdictError{ErrInvalid, fmt.Errorf(format, args...)}
}

func unknown(id int64) error { return invalid("there is no reservation %d", id) }

// pastLimit passes nil through, for queries whose only failure is a limit.
func pastLimit(cause error) error {
	if cause == nil {
		return nil
	}
	return &verdictError{ErrLimit, cause}
}
