package global

var (
	limit   = 10
	verbose bool
)
