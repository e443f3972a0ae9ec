package export

import "testing"

func TestASignalIsOffUnlessAVariableAsksForIt(t *testing.T) {
	type env = map[string]string
	const endpoint, protocol, exporter = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_PROTOCOL", "OTEL_METRICS_EXPORTER"
	for _, c := range []struct {
		env   env
		want  signal
		fails bool
	}{
		{env: env{"OTEL_SERVICE_NAME": "shop"}},
		{env: env{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "x"}},
		{env: env{endpoint: "x", exporter: "none"}},
		{env: env{endpoint: "x"}, want: signal{otlp: true}},
		{env: env{endpoint: "x", exporter: "prometheus"}, want: signal{prometheus: true}},
		{env: env{exporter: "otlp, prometheus", protocol: "grpc"}, want: signal{true, true, true}},
		{env: env{endpoint: "x", protocol: "grpc", "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL": "http/protobuf"}, want: signal{otlp: true}},
		{env: env{exporter: "statsd"}, fails: true},
		{env: env{endpoint: "x", protocol: "http/json"}, fails: true},
	} {
		got, err := readSignal("METRICS", func(name string) string { return c.env[name] })
		if (err != nil) != c.fails || err == nil && got != c.want {
			t.Errorf("%v gave %+v, %v", c.env, got, err)
		}
	}
}
