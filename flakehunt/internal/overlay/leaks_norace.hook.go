//go:build ignore && !race

package runtime

func fhRaceErrors() int { return 0 }
