// Package ci holds the scripts, workflows and manifests that run Snag in
// continuous integration. Its only Go code is their tests.
package ci
