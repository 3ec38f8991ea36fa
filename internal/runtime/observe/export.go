package observe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"orderflow/internal/runtime/names"
)

const (
	// exportTimeout is the most that a dead collector adds to an invocation.
	exportTimeout = 750 * time.Millisecond
	// rest is how long spans are dropped after a failure, so that few invocations pay even that.
	rest = 15 * time.Second
)

// collector is where spans go. The ready-made exporters for both destinations would link gRPC into
// every function, for the sake of one POST or one datagram.
type collector struct {
	send    func(ctx context.Context, encoded []byte) error
	batch   int
	billed  bool      // for each trace
	retryAt time.Time // the batcher makes one export at a time
}

// destination is an OTLP endpoint if one is set, else X-Ray on AWS, else nil.
func destination() *collector {
	endpoint := os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
	if base := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"); base != "" {
		endpoint = cmp.Or(endpoint, strings.TrimRight(strings.TrimSpace(base), "/")+"/v1/traces")
	}
	if endpoint != "" {
		return &collector{send: overHTTP(endpoint, os.Getenv("OTEL_EXPORTER_OTLP_HEADERS")), batch: 512}
	}
	// The local stack sets the address too, but nothing of its own listens there.
	if daemon := os.Getenv("AWS_XRAY_DAEMON_ADDRESS"); daemon != "" && os.Getenv(names.EnvStage) != names.LocalStage {
		return &collector{send: toXRay(daemon), batch: 16, billed: true} // a datagram holds 64 KB
	}
	return nil
}

func (*collector) Shutdown(context.Context) error { return nil }

func (c *collector) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if len(spans) == 0 || time.Now().Before(c.retryAt) {
		return nil
	}
	err := c.send(ctx, encodeSpans(spans))
	if err != nil {
		c.retryAt = time.Now().Add(rest)
	}
	return err
}

// overHTTP takes headers as OpenTelemetry spells them: name=value,name=value, percent-encoded.
func overHTTP(endpoint, headers string) func(context.Context, []byte) error {
	header := http.Header{"Content-Type": {"application/x-protobuf"}}
	for pair := range strings.SplitSeq(headers, ",") {
		name, encoded, found := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(encoded); found && err == nil {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	// With no value this is not sent, but lets the client try again when a connection has died during a freeze.
	header["Idempotency-Key"] = nil
	return func(ctx context.Context, encoded []byte) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(encoded))
		if err != nil {
			return err
		}
		request.Header = header
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		_, _ = io.Copy(io.Discard, reply.Body) // to keep the connection
		if reply.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("the collector answered %s", reply.Status)
		}
		return nil
	}
}

// xrayHeader is the daemon's own header, and then the mark of sampled OTLP spans in base64.
const xrayHeader = `{"format":"json","version":1}` + "\nT1S"

func toXRay(daemon string) func(context.Context, []byte) error {
	var conn net.Conn
	return func(ctx context.Context, encoded []byte) (err error) {
		if conn == nil {
			if conn, err = new(net.Dialer).DialContext(ctx, "udp", daemon); err != nil {
				return err
			}
		}
		_, err = conn.Write(base64.StdEncoding.AppendEncode([]byte(xrayHeader), encoded))
		return err
	}
}
