package webhooks

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"orderflow/flow/event"
	"orderflow/flow/fault"
	"orderflow/flow/inbox"
	"orderflow/flow/store"
)

// sender uses a bare transport, which follows no redirect and takes no proxy from the environment.
type sender struct {
	allowed   reach
	transport *http.Transport
}

const (
	connectTimeout = 3 * time.Second
	maxReplyBytes  = 64 << 10
)

func newSender(allowed reach) sender {
	// Control sees the address that a name resolved to, so no answer from DNS can get round the rule.
	dialer := &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		target, _ := netip.ParseAddrPort(address) // the rule refuses the zero value
		return allowed.checkAddress(target.Addr())
	}}
	return sender{allowed, &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: 10, MaxResponseHeaderBytes: maxReplyBytes, DisableCompression: true,
	}}
}

// deliveries reads the registry for every event: a cached one could skip a new endpoint.
// An error names its endpoint by ID, since it reaches logs and the DLQ and a URL may hold a secret.
func (s sender) deliveries(ctx context.Context, tx *store.Tx, e event.Envelope) (map[string]inbox.Call, error) {
	all, err := store.Peek[registry](ctx, tx, registryCopy(e.ID))
	if err == nil {
		err = mendPause(ctx, tx.Table(), all)
	}
	if err != nil || all == nil {
		return nil, err
	}
	calls := map[string]inbox.Call{}
	for _, endpoint := range all.Endpoints {
		if !endpoint.wants(e) {
			continue
		}
		calls[endpoint.ID] = func(ctx context.Context) error {
			if err := s.post(ctx, endpoint, e, tx.Table().Now()); err != nil {
				return fmt.Errorf("webhook %s: %w", endpoint.ID, err)
			}
			return nil
		}
	}
	return calls, nil
}

func (s sender) post(ctx context.Context, to WebhookWithSecret, e event.Envelope, now time.Time) error {
	if err := s.allowed.checkURL(to.URL); err != nil {
		return fault.Permanent("%w", err)
	}
	request, err := signedRequest(ctx, to, e, now)
	if err != nil {
		return fault.Permanent("sign: %w", err)
	}
	reply, err := s.transport.RoundTrip(request)
	if err != nil {
		return discreet(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode < 200 || reply.StatusCode > 299 {
		return fmt.Errorf("the endpoint answered %d", reply.StatusCode)
	}
	_, _ = io.CopyN(io.Discard, reply.Body, min(max(reply.ContentLength, 0), maxReplyBytes)) // frees the connection for reuse
	return nil
}

func signedRequest(ctx context.Context, to WebhookWithSecret, e event.Envelope, now time.Time) (*http.Request, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(to.Secret)
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(e.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", to.contentType())
	request.Header.Set("User-Agent", "Orderflow")
	request.Header.Set(standardwebhooks.HeaderWebhookID, e.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// discreet keeps only errors that name a host at most. The others can quote a reply, which can echo the URL.
func discreet(err error) error {
	if errors.Is(err, errNotPublic) {
		return fault.Permanent("%w", err)
	}
	if network, ok := errors.AsType[net.Error](err); ok {
		return network
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}
	return errors.New("the endpoint gave no valid HTTP reply")
}
