// Package served is healthy too. It stands apart because net/http doubles the time of a first build.
package served

import (
	"io"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTLS(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), "404") {
		t.Errorf("got %q", body)
	}
}
