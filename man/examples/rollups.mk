# Logs to streams to hourly, daily and monthly rollups. See logcol-batch(7). Needs GNU make 4.2.
#
#   make -j -f rollups.mk LOGS=logs OUT=rollups QUESTION='-k status -a count,p99:bytes'
#
# Each result depends on a note of what it is made from, which is rewritten only when that changes.
# So a new question counts as a change, and so does a log that is removed or made older.

LOGS = logs
PATTERN = *
OUT = rollups
QUESTION = -k status -a count,sum:bytes
SPLIT =
KEEP = no

# One spelling, since make drops a leading ./ from its targets.
override OUT := $(shell realpath -m --relative-base=. '$(OUT)')
$(if $(filter 1,$(words $(OUT))),,$(error OUT must be a name without blanks))
SELF := $(lastword $(MAKEFILE_LIST))
MAKEFLAGS += --no-builtin-rules --no-print-directory
# colgroup must not run on some of its inputs.
SHELL = bash
.SHELLFLAGS = -o pipefail -ec
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all hours days FORCE

# Which days there are is known only once the hours are made, so make runs twice.
# Files that do not belong in OUT are removed, so it must be ours alone.
all:
	@mkdir -p $(OUT)
	@test -e $(OUT)/.rollups -o -z "$$(ls -A $(OUT))" || \
	    { echo '$(OUT) holds other files; give OUT a directory of its own' >&2; exit 1; }
	@touch $(OUT)/.rollups
	@exec 9<$(OUT)/.rollups; flock 9; $(MAKE) -f $(SELF) hours; $(MAKE) -f $(SELF) days

ifneq ($(filter hours days,$(MAKECMDGOALS)),)

ifneq ($(filter-out .. ../%,$(shell realpath -m --relative-to=$(LOGS) $(OUT))),)
$(error OUT must not be inside LOGS)
endif
FIND := find -L $(LOGS)/ -mindepth 1 -name '.*' -prune -o -type f -name '$(PATTERN)'
ODD := $(shell LC_ALL=C $(FIND) -path '*[!A-Za-z0-9._+=,@/-]*' -print -quit)
$(if $(ODD),$(error $(ODD): make takes only names of letters, digits and ._+=,@/-))
FOUND := $(shell $(FIND) -printf '%P:%s:%T@\n')
$(if $(filter-out 0,$(.SHELLSTATUS)),$(error cannot list the logs in $(LOGS)))

name_of = $(firstword $(subst :, ,$(1)))
PRESENT := $(foreach found,$(FOUND),$(call name_of,$(found)).col.gz)
KEPT := $(if $(filter yes,$(KEEP)),$(if $(wildcard $(OUT)/streams),\
	$(shell find $(OUT)/streams -type f -name '[!.]*.col.gz' -printf '%P\n')))
# A log that has been compressed, or the reverse, is still that log.
plain = $(patsubst %.gz,%,$(patsubst %.zst,%,$(1:.col.gz=)))
$(foreach log,$(call plain,$(PRESENT)),$(if $(present.$(log)),\
	$(error $(LOGS)/$(log) is there compressed too, and would count twice),\
	$(eval present.$$(log) := yes)))
NAMES := $(sort $(PRESENT) $(foreach name,$(KEPT),$(if $(present.$(call plain,$(name))),,$(name))))
$(if $(NAMES),,$(error $(LOGS) has no logs))

STREAMS := $(PRESENT:%=$(OUT)/streams/%)
HOURLY := $(NAMES:%=$(OUT)/hourly/%)
SPANS := $(NAMES:%=$(OUT)/spans/%.tsv)
NOTED := $(STREAMS) $(HOURLY)
$(foreach found,$(FOUND),\
	$(eval note.streams/$$(call name_of,$$(found)).col.gz := $$(SPLIT) $$(found)))
# A partial of no rows spells the question out, with a digest of each list that it names.
ASKED := $(QUESTION) $(shell colgroup --partial -k 'hour(time)' $(QUESTION) </dev/null | cksum)
$(foreach name,$(NAMES),$(eval note.hourly/$$(name) := $$(ASKED)))

hours: $(SPANS)
	@:

$(STREAMS): $(OUT)/streams/%.col.gz: $(OUT)/notes/streams/%.col.gz
	@mkdir -p $(@D)
	logsplit $(SPLIT) -o $@ $(LOGS)/$*

$(HOURLY): $(OUT)/hourly/%: $(OUT)/streams/% $(OUT)/notes/hourly/%
	@mkdir -p $(@D)
	colgroup --partial -k 'hour(time)' $(QUESTION) -o $@ $<

# The days of which a log has rows.
$(SPANS): $(OUT)/spans/%.tsv: $(OUT)/hourly/%
	@mkdir -p $(@D)
	@colgroup --merge -k "day=strftime(hour, '%F')" -a count -c day -o $@ $<

ifeq ($(MAKECMDGOALS),days)
month_of = $(word 1,$(subst -, ,$(1)))-$(word 2,$(subst -, ,$(1)))
$(foreach name,$(NAMES),$(foreach day,$(file <$(OUT)/spans/$(name).tsv),\
	$(eval note.daily/$(day).gz += $(OUT)/hourly/$(name))))
DAILY := $(sort $(patsubst note.%,$(OUT)/%,$(filter note.daily/%,$(.VARIABLES))))
$(foreach daily,$(DAILY),$(eval note.monthly/$(call month_of,$(notdir $(daily))).gz += $(daily)))
MONTHLY := $(patsubst note.%,$(OUT)/%,$(filter note.monthly/%,$(.VARIABLES)))
NOTED += $(DAILY) $(MONTHLY)

# Also removes the temporary files of a run that was killed.
days: $(MONTHLY)
	$(file >$(OUT)/wanted,$(NAMES:%=$(OUT)/streams/%) $(SPANS) $(NOTED) $(NOTES))
	@mkdir -p $(OUT)/daily $(OUT)/monthly
	@find $(OUT)/{streams,hourly,spans,daily,monthly,notes} -type f -print0 | \
	    { grep -zvxFf <(tr ' ' '\n' <$(OUT)/wanted) || test $$? = 1; } | xargs -0 rm -fv

# The note is the list of inputs, which may be too long for a recipe.
$(DAILY): $(OUT)/daily/%.gz: $(OUT)/notes/daily/%.gz $$(note.daily/$$*.gz)
	@mkdir -p $(@D)
	colgroup --merge --partial -k 'day(hour)' $(QUESTION) -o $@ \
	    --since $* --until $$(date -ud '$* + 1 day' +%F) $$(<$<)

$(MONTHLY): $(OUT)/monthly/%.gz: $(OUT)/notes/monthly/%.gz $$(note.monthly/$$*.gz)
	@mkdir -p $(@D)
	colgroup --merge --partial -k 'month(day)' $(QUESTION) -o $@ $$(<$<)
endif

NOTES := $(NOTED:$(OUT)/%=$(OUT)/notes/%)
differ = $(subst <$(strip $(1))>,,<$(strip $(2))>)
$(NOTES): $(OUT)/notes/%: $$(if $$(call differ,$$(file <$$@),$$(note.$$*)),FORCE)
	$(if $(wildcard $(@D)),,$(shell mkdir -p $(@D)))$(file >$@,$(note.$*))

endif
