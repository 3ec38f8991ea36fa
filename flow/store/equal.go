package store

import (
	"maps"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// sameItem tells an absent row from one with no fields.
func sameItem(a, b item) bool { return (a == nil) == (b == nil) && maps.EqualFunc(a, b, sameValue) }

// sameValue spares the common types reflection, which costs as much as encoding them.
func sameValue(a, b types.AttributeValue) bool {
	switch a := a.(type) {
	case *types.AttributeValueMemberS:
		b, same := b.(*types.AttributeValueMemberS)
		return same && a.Value == b.Value
	case *types.AttributeValueMemberN:
		b, same := b.(*types.AttributeValueMemberN)
		return same && a.Value == b.Value
	case *types.AttributeValueMemberM:
		b, same := b.(*types.AttributeValueMemberM)
		return same && maps.EqualFunc(a.Value, b.Value, sameValue)
	case *types.AttributeValueMemberL:
		b, same := b.(*types.AttributeValueMemberL)
		return same && slices.EqualFunc(a.Value, b.Value, sameValue)
	}
	return reflect.DeepEqual(a, b)
}
