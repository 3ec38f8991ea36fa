package store

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"orderflow/internal/runtime/layout"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// keepUnknown adds to next, which was encoded from a type, whatever of stored that type cannot hold.
// It finds that out by passing stored through the type.
func (t *Table) keepUnknown(stored, next item, as reflect.Type) item {
	if !dropsFields(stored, next) {
		return next
	}
	for as.Kind() == reflect.Pointer {
		as = as.Elem()
	}
	passed := reflect.New(as).Interface()
	if attributevalue.UnmarshalMapWithOptions(stored, passed, decoderOptions) != nil {
		return next // a row of another shape altogether is being replaced
	}
	known, _ := encode(passed) // as next was
	// Which of this code's indexes list the row is for this code to say.
	for _, index := range append([]string{layout.LedgerIndex}, t.in.Indexes...) {
		pk, sk := layout.IndexKeys(index)
		known[pk], known[sk] = stored[pk], stored[sk]
	}
	return mergeFields(stored, known, next)
}

// dropsFields is the quick test that most writes pass: next has every field of stored, at every depth.
func dropsFields(stored, next item) bool {
	for name, value := range stored {
		if drops(value, next[name]) {
			return true
		}
	}
	return false
}

func drops(stored, next types.AttributeValue) bool {
	switch stored := stored.(type) {
	case *types.AttributeValueMemberM:
		next, same := next.(*types.AttributeValueMemberM)
		return !same || dropsFields(stored.Value, next.Value)
	case *types.AttributeValueMemberL:
		next, same := next.(*types.AttributeValueMemberL)
		return !same || !slices.EqualFunc(stored.Value, next.Value, func(a, b types.AttributeValue) bool { return !drops(a, b) })
	}
	return next == nil
}

func mergeFields(stored, known, next item) item {
	merged := maps.Clone(next)
	for name, value := range stored {
		switch {
		case next[name] != nil:
			merged[name] = merge(value, known[name], next[name])
		case !hasField(known, name):
			merged[name] = value
		}
	}
	return merged
}

// hasField ignores letter case, as the decoder does.
func hasField(it item, name string) bool {
	for field := range it {
		if strings.EqualFold(field, name) {
			return true
		}
	}
	return false
}

func merge(stored, known, next types.AttributeValue) types.AttributeValue {
	if reflect.TypeOf(stored) != reflect.TypeOf(known) || reflect.TypeOf(stored) != reflect.TypeOf(next) {
		return next
	}
	switch stored := stored.(type) {
	case *types.AttributeValueMemberM:
		return &types.AttributeValueMemberM{
			Value: mergeFields(stored.Value, known.(*types.AttributeValueMemberM).Value, next.(*types.AttributeValueMemberM).Value),
		}
	case *types.AttributeValueMemberL:
		return &types.AttributeValueMemberL{
			Value: mergeElements(stored.Value, known.(*types.AttributeValueMemberL).Value, next.(*types.AttributeValueMemberL).Value),
		}
	}
	return next
}

// mergeElements follows an unchanged element wherever it has moved. Any other is taken for a change of the one
// that stood in its place, unless that has moved or the list has shrunk.
func mergeElements(stored, known, next []types.AttributeValue) []types.AttributeValue {
	if len(stored) != len(known) {
		return next
	}
	merged, unmatched := slices.Clone(next), slices.Clone(known)
	var changed []int
	for i, element := range next {
		if at := slices.IndexFunc(unmatched, func(k types.AttributeValue) bool { return sameValue(k, element) }); at >= 0 {
			merged[i], unmatched[at] = stored[at], nil
		} else {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		if i < len(known) && len(next) >= len(known) {
			merged[i] = merge(stored[i], unmatched[i], next[i])
		}
	}
	return merged
}
