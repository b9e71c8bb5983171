//go:build tools

package ci_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func mustPass(t *testing.T, program string, args ...string) {
	t.Helper()
	out, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestWorkflowsPassActionlint(t *testing.T) {
	workflows, err := filepath.Glob("github/*.yml")
	require.NoError(t, err)
	require.NotEmpty(t, workflows)
	mustPass(t, "actionlint", workflows...)
}

func TestScriptsPassShellcheck(t *testing.T) {
	mustPass(t, "shellcheck", "dist", "tools", "kubernetes/shard")
}

func TestKubernetesAcceptsTheJob(t *testing.T) {
	kubectl := startAPIServer(t)
	manifest, err := os.ReadFile("kubernetes/job.yaml")
	require.NoError(t, err)

	out, err := kubectl("", "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
	require.NoError(t, err, out)
	out, err = kubectl(string(manifest), "create", "--validate=strict", "--warnings-as-errors", "-f", "-")
	require.NoError(t, err, out)

	out, err = kubectl("", "get", "job", "flakehunt", "-o", `jsonpath={.spec.completions} {..env[?(@.name=="SHARDS")].value} `+
		`{.metadata.uid} {.spec.template.metadata.labels.batch\.kubernetes\.io/controller-uid}`)
	require.NoError(t, err, out)
	fields := strings.Fields(out)
	require.Len(t, fields, 4)
	require.Equal(t, fields[0], fields[1], "completions and SHARDS")
	require.Equal(t, fields[2], fields[3], "the Job's uid, and the label that seeds its pods")

	spoiled := strings.Replace(string(manifest), "restartPolicy: Never", "restartPolicy: Always", 1)
	out, err = kubectl(spoiled, "create", "--dry-run=server", "-f", "-")
	require.Error(t, err)
	require.Contains(t, out, "restartPolicy", "the server does validate")
}

// startAPIServer runs etcd and kube-apiserver on loopback, and returns a kubectl for them.
func startAPIServer(t *testing.T) func(stdin string, args ...string) (string, error) {
	dir := t.TempDir()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	token := rand.Text()
	keyFile, tokenFile := filepath.Join(dir, "key.pem"), filepath.Join(dir, "tokens.csv")
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600))
	require.NoError(t, os.WriteFile(tokenFile, []byte(token+",test,test,system:masters\n"), 0o600))

	ports := freePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	start(t, "etcd", "--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	start(t, "kube-apiserver", "--etcd-servers="+store, "--cert-dir="+dir, "--token-auth-file="+tokenFile,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2], "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=https://localhost",
		"--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile)

	kubectl := func(stdin string, args ...string) (string, error) {
		cmd := exec.Command("kubectl", append([]string{"--kubeconfig=" + os.DevNull, "--cache-dir=" + dir, "--token=" + token,
			"--server=https://127.0.0.1:" + ports[2], "--certificate-authority=" + filepath.Join(dir, "apiserver.crt")}, args...)...)
		cmd.Stdin = strings.NewReader(stdin)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	require.Eventually(t, func() bool {
		_, notReady := kubectl("", "get", "--raw=/readyz")
		_, noNamespace := kubectl("", "get", "--raw=/api/v1/namespaces/default")
		return notReady == nil && noNamespace == nil
	}, 2*time.Minute, time.Second, "kube-apiserver never became ready")
	return kubectl
}

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close() //nolint:errcheck // held only so that the ports differ
		_, port, err := net.SplitHostPort(listener.Addr().String())
		require.NoError(t, err)
		ports = append(ports, port)
	}
	return ports
}

// start runs a server until the test ends.
func start(t *testing.T, program string, args ...string) {
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // it was killed
		if t.Failed() {
			t.Logf("%s said:\n%s", program, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
}
