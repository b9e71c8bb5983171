// Package faultfuzz holds the fuzz target that `snag power -engines go-fuzz` builds, under the tag `power`.
package faultfuzz
