// Package settings reads and checks what a deploy chooses: the stack's own settings, and those that its services declare.
package settings

import (
	"orderflow/flow/service"
	"orderflow/internal/runtime/bearer"
)

// The stack's own settings, which docs/configuration.md explains. Unlike a service's, each may stay empty.
var (
	Stage = service.Setting{Name: "stage", Default: "dev",
		Parse: lower(matching(`[a-z]([a-z0-9-]{0,18}[a-z0-9])?`, "up to 20 letters, digits and inner hyphens, beginning with a letter"))}
	Disposable   = service.Setting{Name: "disposable", Default: "false", Local: "true", Parse: boolean}
	Without      = service.Setting{Name: "without", Parse: lower(listOf(anything))}
	FunctionsDir = service.Setting{Name: "functionsDir"}

	AuthIssuer           = service.Setting{Name: "authIssuer", Parse: secureURL}
	AuthAudience         = service.Setting{Name: "authAudience", Parse: listOf(anything)}
	AuthGroupsClaim      = service.Setting{Name: "authGroupsClaim", Default: bearer.DefaultGroupsClaim}
	AuthSubjectClaim     = service.Setting{Name: "authSubjectClaim", Default: bearer.DefaultSubjectClaim}
	AuthEmailClaim       = service.Setting{Name: "authEmailClaim", Default: bearer.DefaultEmailClaim}
	AuthTrustEmail       = service.Setting{Name: "authTrustEmail", Default: "false", Parse: boolean}
	AuthAllowPersonalIDs = service.Setting{Name: "authAllowPersonalIds", Default: "false", Parse: boolean}
	AuthPublicKey        = service.Setting{Name: "authPublicKey"}

	UserPoolTier   = service.Setting{Name: "userPoolTier", Default: "lite", Parse: service.OneOf("lite", "essentials", "plus")}
	UserPoolID     = service.Setting{Name: "userPoolId", Parse: orReference(matching(`[a-z0-9-]+_[0-9A-Za-z]+`, "a pool's ID, such as eu-west-2_AbCd12345"))}
	SignUp         = service.Setting{Name: "signUp", Default: "true", Parse: boolean}
	LoginCallbacks = service.Setting{Name: "loginCallbacks", Parse: listOf(callback)}

	CORSOrigins    = service.Setting{Name: "corsOrigins", Parse: lower(listOf(origin))}
	APIRate        = service.Setting{Name: "apiRate", Default: "2500", Parse: service.Count(1, 100_000)}
	APIBurst       = service.Setting{Name: "apiBurst", Default: "1250", Parse: service.Count(1, 100_000)}
	MaxConcurrency = service.Setting{Name: "maxConcurrency", Default: "50", Parse: service.Count(2, 1000)}
	MemorySize     = service.Setting{Name: "memorySize", Default: "256", Parse: service.Count(128, 10_240)}
	WarmWrites     = service.Setting{Name: "warmWrites", Parse: service.Count(4000, 1_000_000)}

	AlarmEmails      = service.Setting{Name: "alarmEmails", Parse: listOf(recipient)}
	OTLPEndpoint     = service.Setting{Name: "otlpEndpoint", Parse: secureURL}
	XRay             = service.Setting{Name: "xray", Default: "false", Parse: boolean}
	LogRetentionDays = service.Setting{Name: "logRetentionDays", Default: "30",
		Parse: service.OneOf("1", "3", "5", "7", "14", "30", "60", "90", "120", "150", "180", "365", "400", "545", "731", "1096", "1827", "2192", "2557", "2922", "3288", "3653")}
)

// PlatformTeam owns what no service does: the gateway, the relay and the auditor.
const PlatformTeam = "platform"

// All lists every setting of a stack of these services. A secret is a setting that names it.
func All(services []service.Definition) []service.Setting {
	all := []service.Setting{
		Stage, Disposable, Without, FunctionsDir,
		AuthIssuer, AuthAudience, AuthGroupsClaim, AuthSubjectClaim, AuthEmailClaim, AuthTrustEmail, AuthAllowPersonalIDs, AuthPublicKey,
		UserPoolID, UserPoolTier, SignUp, LoginCallbacks,
		CORSOrigins, APIRate, APIBurst, MaxConcurrency, MemorySize, WarmWrites,
		AlarmEmails, OTLPEndpoint, XRay, LogRetentionDays,
	}
	for _, s := range services {
		all = append(all, s.Settings...)
		for _, secret := range s.Secrets {
			all = append(all, service.Setting{Name: secret.Name, Doc: secret.Doc, Parse: orReference(secretName)})
		}
	}
	return all
}
