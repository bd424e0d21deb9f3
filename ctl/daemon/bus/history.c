/* SPDX-License-Identifier: MIT */
/* The methods for undo and redo. */
#include "base/text.h"
#include "ctl/daemon/bus/members.h"
#include "ctl/daemon/bus/request.h"

static int step(struct request *request, enum history_side side)
{
	char label[NAME_BYTES];
	int res;

	if ((res = history_step(&request->service->history, side, label, &request->fault)) < 0 ||
	    (res = request_apply_state(request)) < 0)
		return res;
	text_clean(label);
	return sd_bus_message_append(request->reply, "s", label);
}

METHOD(undo)
{
	return step(request, HISTORY_UNDO);
}

METHOD(redo)
{
	return step(request, HISTORY_REDO);
}

int history_add(struct interface *interface)
{
	static const sd_bus_vtable vtable[] = {
		SD_BUS_VTABLE_START(0),
		SD_BUS_METHOD_WITH_ARGS("Undo", SD_BUS_NO_ARGS, SD_BUS_RESULT("s", change), undo,
		                        0),
		SD_BUS_METHOD_WITH_ARGS("Redo", SD_BUS_NO_ARGS, SD_BUS_RESULT("s", change), redo,
		                        0),
		SD_BUS_VTABLE_END,
	};

	return interface_add(interface, vtable);
}
