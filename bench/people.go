package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"orderflow/flow/servicetest/faultproxy"
	"orderflow/internal/ops/manifest"
	"orderflow/internal/ops/users/userstest"
	"orderflow/internal/runtime/names"
	"orderflow/localstack"
)

const newUser = "ada@example.com"

// onPool act on a stage that has a pool of users, which the local stack has not.
var onPool = []string{"user add EMAIL --role admin", "login --no-browser", "mfa --no-browser", "user remove EMAIL --yes"}

// timePeople runs them on a stage that is only a manifest and MiniStack's Cognito.
func (t *terminal) timePeople(figures table, scratch string) {
	pool := must(userstest.Start(t.ctx, scratch, names.LoginCallback))
	defer pool.Stop()
	proxy := faultproxy.New(t.Endpoint)
	defer proxy.Close()
	proxy.Route(func(call faultproxy.Call) string {
		if call.Service == "ssm" {
			return t.Endpoint
		}
		return pool.Stack.LoginDomain
	})
	stack := pool.Stack
	stack.LoginDomain, t.words["EMAIL"] = proxy.URL, newUser
	must(ssm.NewFromConfig(t.AWSConfig()).PutParameter(t.ctx, &ssm.PutParameterInput{
		Name: new(manifest.StackParameter(t.App, stack.Stage)), Value: new(string(encode(stack))), Type: types.ParameterTypeString,
	}))

	for _, line := range onPool {
		if strings.HasPrefix(line, "login") {
			check(pool.ChoosePassword(t.ctx, newUser))
		}
		cmd := t.command(line + " --stage " + stack.Stage)
		cmd.Env = []string{ // nothing of the machine's, which could name another endpoint
			"AWS_ENDPOINT_URL=" + proxy.URL, "AWS_REGION=" + localstack.Region, "AWS_EC2_METADATA_DISABLED=true", "HOME=" + t.home,
			"AWS_ACCESS_KEY_ID=" + localstack.Credential, "AWS_SECRET_ACCESS_KEY=" + localstack.Credential,
		}
		prompts, keyboard := must(cmd.StderrPipe()), must(cmd.StdinPipe())
		figures.row("`%s`\t%s", line, measure(proxy, func() {
			check(cmd.Start())
			said := t.answerPrompts(pool, prompts, keyboard)
			expect(cmd.Wait() == nil, "orderflow %s ended with %v: %s", line, cmd.ProcessState, said)
		}))
	}
}

// answerPrompts plays a person who takes no time to sign in, or to type a code. It returns the command's last line.
func (t *terminal) answerPrompts(pool *userstest.Cognito, prompts io.Reader, keyboard io.Writer) (said string) {
	for lines := bufio.NewScanner(prompts); lines.Scan(); {
		said = lines.Text()
		if page, asked := strings.CutPrefix(said, "Sign in at "); asked {
			check(pool.SignIn(t.ctx, page, newUser))
		} else if _, secret, asked := strings.Cut(said, "authenticator app: "); asked {
			must(fmt.Fprintln(keyboard, must(userstest.Code(secret, time.Now()))))
		}
	}
	return said
}
