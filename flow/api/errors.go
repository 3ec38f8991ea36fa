package api

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"orderflow/flow/fault"
	"orderflow/flow/store"
)

var missingField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^expected required property (\w+) to be present$`) })

// maxFieldErrors keeps the reply to a thoroughly wrong body small.
const maxFieldErrors = 20

// asOurProblem is the transformer through which huma's own refusals leave.
func asOurProblem(_ huma.Context, _ string, body any) (any, error) {
	if refusal, ok := body.(*huma.ErrorModel); ok {
		return fromValidation(refusal), nil
	}
	return body, nil
}

// fromValidation never echoes a value, which could be a card number.
func fromValidation(refusal *huma.ErrorModel) *Problem {
	p := NewProblem(refusal.Status, "invalid_request", "%s", refusal.Detail)
	var details []string
	for _, detail := range refusal.Errors[:min(len(refusal.Errors), maxFieldErrors)] {
		if detail.Location == "" {
			continue
		}
		location, message := detail.Location, detail.Message
		if missing := missingField().FindStringSubmatch(message); missing != nil {
			location, message = location+"."+missing[1], "is required"
		}
		if _, field, inside := strings.Cut(location, "."); inside {
			location = field // without "body", "path", "query" or "header"
		}
		p.Errors = append(p.Errors, FieldError{Field: location, Message: message})
		details = append(details, location+": "+message)
	}
	if len(details) > 0 {
		p.Detail = strings.Join(details, "; ")
	}
	return p
}

func invalid(field, format string, args ...any) error {
	return Invalid(field, "invalid_request", format, args...)
}

func asProblem(ctx context.Context, err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if errors.Is(err, store.ErrInvalidCursor) {
		return Invalid("cursor", "invalid_cursor", "%v", store.ErrInvalidCursor)
	}
	slog.ErrorContext(ctx, "request failed", "error", err)
	if fault.IsPermanent(err) {
		return NewProblem(http.StatusInternalServerError, "internal", "the request failed on our side")
	}
	return Unavailable("unavailable", "a passing fault; send the same request again")
}

func writeProblem(w http.ResponseWriter, p *Problem) {
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // the caller has gone
}
