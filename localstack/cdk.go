package localstack

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"orderflow/internal/dev/declaration"
	"orderflow/internal/dev/process"
	"orderflow/internal/dev/progress"
	"orderflow/localstack/tools"
)

// cdk runs the CDK's CLI against this stack, with the user's own AWS settings out of its sight.
func (s *Stack) cdk(ctx context.Context, dir string, args ...string) error {
	cdk, err := tools.CDK(ctx)
	if err != nil {
		return err
	}
	cmd := process.New(ctx, dir, nil, cdk, append(args, "--no-notices", "--no-color")...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "AWS_") })
	cmd.Env = append(cmd.Env,
		"AWS_ENDPOINT_URL="+s.Endpoint,
		"AWS_ENDPOINT_URL_S3="+s.Endpoint,
		"AWS_S3_FORCE_PATH_STYLE=1",
		"AWS_REGION="+Region,
		"AWS_ACCESS_KEY_ID="+Credential,
		"AWS_SECRET_ACCESS_KEY="+Credential,
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
		"CDK_HOME="+s.path("cdk-home"),
		"CDK_DISABLE_CLI_TELEMETRY=true",
		"CDK_DISABLE_VERSION_CHECK=1",
		tools.SkipValidation,
		"NODE_NO_WARNINGS=1", // these two would bury the cause of a failure
		"JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION=1",
		"no_proxy=127.0.0.1,localhost,"+os.Getenv("no_proxy")+","+os.Getenv("NO_PROXY"),
	)
	return process.Run(cmd)
}

// deploy deploys every stack that was synthesised, unless those are the ones that are deployed.
func (s *Stack) deploy(ctx context.Context, steps *progress.Steps) error {
	hash, err := s.hashTemplates()
	if err != nil || hash == s.Deployed {
		return err
	}
	return steps.Run("Deploying", func() error {
		s.Deployed = "" // should this fail half-way, going back to the old template is a change too
		if err := s.save(); err != nil {
			return err
		}
		err := s.cdk(ctx, s.dir, "deploy", "**", "--app", s.path("cdk.out"), "--method=direct",
			"--require-approval=never", "--progress=errors-only", "--outputs-file", s.runPath("outputs.json"))
		if err == nil {
			err = s.readOutputs()
		}
		if err == nil {
			err = s.verifySenders(ctx)
		}
		if err != nil {
			return err
		}
		s.Deployed = hash
		return s.save()
	})
}

func (s *Stack) hashTemplates() (string, error) {
	hash, assembly := sha256.New(), os.DirFS(s.path("cdk.out"))
	err := fs.WalkDir(assembly, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".template.json") {
			return err
		}
		template, err := fs.ReadFile(assembly, name)
		hash.Write(template)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// readOutputs finds the application among the stacks, by the name of its bus.
func (s *Stack) readOutputs() error {
	file, err := os.ReadFile(s.runPath("outputs.json"))
	if err != nil {
		return err
	}
	var stacks map[string]map[string]string
	if err := json.Unmarshal(file, &stacks); err != nil {
		return err
	}
	for name, outputs := range stacks {
		for _, prefix := range []string{declaration.IDPrefix(s.App, Stage), ""} {
			if outputs[prefix+"BusName"] != s.Name() {
				continue
			}
			s.Holder, s.APIURL = name, ""
			if id := outputs[prefix+"ApiId"]; id != "" {
				s.APIURL = s.Endpoint + "/_aws/execute-api/" + id + "/" + outputs[prefix+"ApiStage"]
			}
			return nil
		}
	}
	// No outputs are the only sign that the CDK gets of an update that LocalStack failed to apply.
	return fmt.Errorf("LocalStack could not apply the change (see %s): run `%[2]s down`, then `%[2]s up`. "+
		"If that fails too, check that infra/ puts %[2]s in a stack", s.LogFile(), s.App)
}
