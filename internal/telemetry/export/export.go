// Package export sends traces and metrics where the standard OTEL_* variables say.
//
// A signal is off unless a variable names its exporter or an OTLP endpoint. The
// exporters and the SDK read the other variables themselves.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/skein-mcp/skein/internal/system/version"
)

// flushTimeout bounds the wait, at exit, for a collector that is down.
const flushTimeout = 3 * time.Second

// A signal is how TRACES or METRICS are exported.
type signal struct{ otlp, grpc, prometheus bool }

func readSignal(name string, getenv func(string) string) (s signal, err error) {
	either := func(key string) string {
		return cmp.Or(getenv("OTEL_EXPORTER_OTLP_"+name+"_"+key), getenv("OTEL_EXPORTER_OTLP_"+key))
	}
	exporters := strings.ToLower(getenv("OTEL_" + name + "_EXPORTER"))
	s.otlp = exporters == "" && either("ENDPOINT") != ""
	for exporter := range strings.SplitSeq(exporters, ",") {
		exporter = strings.TrimSpace(exporter)
		switch {
		case exporter == "otlp":
			s.otlp = true
		case exporter == "prometheus" && name == "METRICS":
			s.prometheus = true
		case exporter != "" && exporter != "none":
			return s, fmt.Errorf("OTEL_%s_EXPORTER names %q, which Skein does not have; give otlp, none or, for metrics, prometheus", name, exporter)
		}
	}
	protocol := either("PROTOCOL")
	s.grpc = protocol == "grpc"
	if s.otlp && !slices.Contains([]string{"", "grpc", "http/protobuf"}, protocol) {
		return s, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q, which Skein does not speak; give http/protobuf or grpc", protocol)
	}
	return s, nil
}

// Start sets OpenTelemetry's global providers, if the environment asks for any. stop
// sends what is left. A Prometheus endpoint is opened only if serving is set.
func Start(ctx context.Context, logger *slog.Logger, serving bool) (stop func(), err error) {
	traces, tracesErr := readSignal("TRACES", os.Getenv)
	metrics, metricsErr := readSignal("METRICS", os.Getenv)
	metrics.prometheus = metrics.prometheus && serving
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return func() {}, nil
	}
	if err := errors.Join(tracesErr, metricsErr); err != nil || !traces.otlp && !metrics.otlp && !metrics.prometheus {
		return func() {}, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("telemetry", "error", err) }))
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "skein"), attribute.String("service.version", version.String())), resource.WithFromEnv())
	if err != nil {
		return nil, errors.New("OTEL_RESOURCE_ATTRIBUTES is malformed; write it as KEY=VALUE,KEY=VALUE")
	}
	p := &providers{service: service}
	if err := errors.Join(p.startTraces(ctx, traces), p.startMetrics(ctx, metrics)); err != nil {
		p.stop()
		return nil, err
	}
	otel.SetTextMapPropagator(propagator(os.Getenv("OTEL_PROPAGATORS")))
	return p.stop, nil
}

// propagator has those of the W3C's two that a list names, or both for no list.
func propagator(names string) propagation.TextMapPropagator {
	var chosen []propagation.TextMapPropagator
	if names == "" || strings.Contains(names, "tracecontext") {
		chosen = append(chosen, propagation.TraceContext{})
	}
	if names == "" || strings.Contains(names, "baggage") {
		chosen = append(chosen, propagation.Baggage{})
	}
	return propagation.NewCompositeTextMapPropagator(chosen...)
}

type providers struct {
	service   *resource.Resource
	shutdowns []func(context.Context) error
}

func (p *providers) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	for _, shutdown := range p.shutdowns {
		if err := shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}
}

func (p *providers) startTraces(ctx context.Context, s signal) (err error) {
	var exporter trace.SpanExporter
	switch {
	case !s.otlp:
		return nil
	case s.grpc:
		exporter, err = otlptracegrpc.New(ctx)
	default:
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return fmt.Errorf("exporting traces: %w; check the OTEL_EXPORTER_OTLP_* variables", err)
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(p.service))
	p.shutdowns = append(p.shutdowns, provider.Shutdown)
	otel.SetTracerProvider(provider)
	return nil
}

func (p *providers) startMetrics(ctx context.Context, s signal) (err error) {
	var opts []metric.Option
	if s.otlp {
		var exporter metric.Exporter
		if s.grpc {
			exporter, err = otlpmetricgrpc.New(ctx)
		} else {
			exporter, err = otlpmetrichttp.New(ctx)
		}
		if err != nil {
			return fmt.Errorf("exporting metrics: %w; check the OTEL_EXPORTER_OTLP_* variables", err)
		}
		opts = append(opts, metric.WithReader(metric.NewPeriodicReader(exporter)))
	}
	if s.prometheus {
		reader, shutdown, err := servePrometheus(ctx)
		if err != nil {
			return err
		}
		opts, p.shutdowns = append(opts, metric.WithReader(reader)), append(p.shutdowns, shutdown)
	}
	if opts != nil {
		provider := metric.NewMeterProvider(append(opts, metric.WithResource(p.service))...)
		p.shutdowns = append(p.shutdowns, provider.Shutdown)
		otel.SetMeterProvider(provider)
	}
	return nil
}
