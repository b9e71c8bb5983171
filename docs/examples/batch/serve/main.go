// Serve makes the batch scheduler a target of the snag command:
//
//	go build -o batch ./docs/examples/batch/serve
//	snag check -target exec:./batch
package main

import (
	"context"
	"log"
	"os"

	"github.com/snag/snag/docs/examples/batch"
	"github.com/snag/snag/props"
)

func main() {
	if err := props.Serve(context.Background(), batch.Target, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
