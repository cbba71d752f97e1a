// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/events.h"

#include "base/text.h"

#define ENTRY_EVENT "kvm:kvm_entry"
#define EXIT_EVENT "kvm:kvm_exit"
#define MMIO_EVENT "kvm:kvm_mmio"
#define PIO_EVENT "kvm:kvm_pio"

/* The exit of arm64 that has an exception class, which says more. */
#define ARM64_EXCEPTION_TRAP 2

/* The values of kvm_mmio's type. */
enum {
	MMIO_UNSATISFIED_READ,
	MMIO_READ,
	MMIO_WRITE
};

/* Indexes into the handlers' fields. */
enum {
	FIELD_VCPU
};
enum {
	FIELD_X86_REASON,
	FIELD_ARM64_EXCEPTION,
	FIELD_ARM64_CLASS
};
enum {
	FIELD_DIRECTION,
	FIELD_ADDRESS
};

const char *const kvm_tracepoints[] = { ENTRY_EVENT, EXIT_EVENT, "?" MMIO_EVENT, "?" PIO_EVENT,
					NULL };

const char *const *kvm_subject__tracepoints(enum kvm_subject subject)
{
	static const char *const tracepoints[][4] = {
		[KVM_EXITS] = { ENTRY_EVENT, EXIT_EVENT },
		[KVM_MMIO] = { ENTRY_EVENT, EXIT_EVENT, MMIO_EVENT },
		[KVM_PORTS] = { ENTRY_EVENT, EXIT_EVENT, PIO_EVENT },
	};

	return tracepoints[subject];
}

static struct error *emit(struct kvm_decoder *decoder, const struct hit *hit,
			  struct kvm_event event)
{
	const int_vec *pids = &decoder->session->filter.pids;

	event.time = hit->sample.time;
	event.pid = hit->sample.pid;
	event.tid = hit->sample.tid;
	if (pids->len && !vec__contains(pids, event.pid))
		return NULL;
	decoder->has_emitted |= event.type != KVM_THREAD_END;
	decoder->emit(decoder->context, &event);
	return NULL;
}

static u32 add_name(struct kvm_decoder *decoder, u64 key, const char *name)
{
	u32 id = intern__add_string(&decoder->names, name);

	hashmap__set(&decoder->name_by_key, key, id + 1ULL);
	return id;
}

/* The names are those of the recorded kernel, from its print format. */
static u32 name_of_reason(struct kvm_decoder *decoder, const struct hit *hit)
{
	const struct recording *recording = &decoder->session->recording;
	size_t field = hit__has(hit, FIELD_X86_REASON) ? FIELD_X86_REASON :
		       hit__number(hit, FIELD_ARM64_EXCEPTION) == ARM64_EXCEPTION_TRAP ?
							 FIELD_ARM64_CLASS :
							 FIELD_ARM64_EXCEPTION;
	u64 number = hit__number(hit, field);
	u64 key = field == FIELD_ARM64_EXCEPTION ? ~number : number;
	u64 known = hashmap__get(&decoder->name_by_key, key);
	AUTO_BUF struct buf name = {};

	if (known)
		return known - 1;
	if (!tracing__print_name(recording->tracing,
				 recording__tracepoint(recording, hit->sample.event),
				 hit->fields[field], hit->sample.raw, &name))
		buf__printf(&name, "0x%" PRIx64, number);
	return add_name(decoder, key, buf__string(&name));
}

static u32 name_of_access(struct kvm_decoder *decoder, u64 address, bool is_write,
			  const char *direction)
{
	u64 key = address << 1 | is_write, known = hashmap__get(&decoder->name_by_key, key);
	AUTO_FREE char *name = known ? NULL : xasprintf("0x%" PRIx64 ":%s", address, direction);

	return known ? known - 1 : add_name(decoder, key, name);
}

static struct error *on_entry(void *decoder, const struct hit *hit)
{
	s32 vcpu = hit__has(hit, FIELD_VCPU) ? (s32)hit__number(hit, FIELD_VCPU) : UNKNOWN_VCPU;

	return emit(decoder, hit, (struct kvm_event){ .type = KVM_ENTRY, .vcpu = vcpu });
}

static struct error *on_exit_from_guest(void *state, const struct hit *hit)
{
	struct kvm_decoder *decoder = state;
	struct kvm_event event = { .type = KVM_EXIT };

	if (!hit__has(hit, FIELD_X86_REASON) &&
	    !(hit__has(hit, FIELD_ARM64_EXCEPTION) && hit__has(hit, FIELD_ARM64_CLASS)))
		return error__new("%s: its " EXIT_EVENT " is neither that of x86 nor that of arm64",
				  decoder->session->recording.path);
	if (decoder->subject == KVM_EXITS)
		event.name = name_of_reason(decoder, hit);
	return emit(decoder, hit, event);
}

static struct error *on_mmio(void *decoder, const struct hit *hit)
{
	u64 type = hit__number(hit, FIELD_DIRECTION);
	bool is_write = type == MMIO_WRITE;

	if (type != MMIO_READ && !is_write)
		return NULL;
	return emit(
		decoder, hit,
		(struct kvm_event){ .type = is_write ? KVM_ACCESS_START : KVM_READ_END,
				    .name = name_of_access(decoder, hit__number(hit, FIELD_ADDRESS),
							   is_write, is_write ? "W" : "R") });
}

static struct error *on_pio(void *decoder, const struct hit *hit)
{
	bool is_write = hit__number(hit, FIELD_DIRECTION);

	return emit(
		decoder, hit,
		(struct kvm_event){ .type = KVM_ACCESS_START,
				    .name = name_of_access(decoder, hit__number(hit, FIELD_ADDRESS),
							   is_write, is_write ? "POUT" : "PIN") });
}

static struct error *on_thread_end(void *decoder, const struct hit *hit)
{
	return emit(decoder, hit, (struct kvm_event){ .type = KVM_THREAD_END });
}

/* clang-format off */
#define NUMBER(name) { name, .type = NUMBER_FIELD }
#define OPTIONAL(name) { name, NUMBER_FIELD, .is_optional = true }
#define VCPU_HANDLERS \
	{ ENTRY_EVENT, on_entry, .fields = { OPTIONAL("vcpu_id") } }, \
	{ EXIT_EVENT, on_exit_from_guest, \
	  .fields = { OPTIONAL("exit_reason"), OPTIONAL("ret"), OPTIONAL("esr_ec") } }, \
	{ .handle = on_thread_end, .records = 1 << PERF_RECORD_EXIT }
/* clang-format on */

struct consumer kvm_decoder__consumer(struct kvm_decoder *decoder)
{
	static const struct handler handlers[][5] = {
		[KVM_EXITS] = { VCPU_HANDLERS },
		[KVM_MMIO] = { VCPU_HANDLERS,
			       { MMIO_EVENT, on_mmio,
				 .fields = { NUMBER("type"), NUMBER("gpa") } } },
		[KVM_PORTS] = { VCPU_HANDLERS,
				{ PIO_EVENT, on_pio, .fields = { NUMBER("rw"), NUMBER("port") } } },
	};

	return (struct consumer){ decoder, handlers[decoder->subject],
				  .needs = NEEDS_TIME | NEEDS_GAPS, .locates_lazily = true };
}

static struct error *check_event(const struct kvm_decoder *decoder, const struct event *event,
				 const struct tracepoint *tracepoint, bool needs_vcpu)
{
	const char *path = decoder->session->recording.path;

	if (event->attr.freq || event->attr.sample_period > 1)
		return error__new("%s has only some hits of %s. Record without -F and -c.", path,
				  event->name);
	if (decoder->subject == KVM_PORTS && tracepoint__field(tracepoint, "esr_ec"))
		return error__new("%s is from arm64, which has no I/O ports; use --event mmio",
				  path);
	if (needs_vcpu && streq(tracepoint->name, "kvm_entry") &&
	    !tracepoint__field(tracepoint, "vcpu_id"))
		return error__new("--vcpu cannot be used: this kernel's " ENTRY_EVENT
				  " has no vCPU number. Record that vCPU's thread with -t.");
	return NULL;
}

struct error *kvm_decoder__check(const struct kvm_decoder *decoder, bool needs_vcpu)
{
	const struct recording *recording = &decoder->session->recording;

	vec__for_each(event, &recording->events.all) {
		const struct tracepoint *tracepoint = recording__tracepoint(recording, *event);

		if (tracepoint && streq(tracepoint->system, "kvm"))
			TRY(check_event(decoder, *event, tracepoint, needs_vcpu));
	}
	return NULL;
}

void kvm_decoder__free(struct kvm_decoder *decoder)
{
	intern__free(&decoder->names);
	hashmap__free(&decoder->name_by_key);
}
