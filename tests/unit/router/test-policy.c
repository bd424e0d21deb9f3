/* SPDX-License-Identifier: MIT */
/* The routing policy, on graphs that are built by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "ctl/common/util.h"
#include "ctl/graph/topology.h"
#include "tests/unit/router/desktop.h"

#define STEREO "FL FR"
#define THROUGH "FL>velour:FL FR>velour:FR"
#define AROUND "FL>speakers:FL FR>speakers:FR"

static struct desktop desktop;
static struct node *speakers;

static int start(bool smart)
{
	desktop_init(&desktop, smart);
	speakers = add_sink(&desktop, "speakers", STEREO, "");
	return 0;
}

static int start_plain(void **state)
{
	(void)state;
	return start(false);
}

static int start_smart(void **state)
{
	(void)state;
	return start(true);
}

static int finish(void **state)
{
	(void)state;
	desktop_free(&desktop);
	return 0;
}

static struct node *play(const struct node *sink, const char *props)
{
	struct node *app = add_stream(&desktop, NODE_PLAYBACK, STEREO, props);

	session_links(&desktop, app, sink);
	route(&desktop);
	return app;
}

static void an_app_goes_through_velour_and_back_at_down(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO), *app = play(speakers, "");

	assert_string_equal(links_from(app), THROUGH);
	assert_string_equal(links_from(filter_member(sink, NODE_PLAYBACK)), AROUND);
	assert_int_equal(route(&desktop), 0);
	desktop.assignments.up = false;
	route(&desktop);
	assert_string_equal(links_from(app), AROUND);
}

static void a_call_goes_through_and_an_exclusive_stream_around(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);
	assert_string_equal(links_from(play(speakers, "media.role=Communication")), THROUGH);
	assert_string_equal(links_from(play(speakers, "node.exclusive=true")), AROUND);
}

static void no_app_is_sent_into_an_instance_that_does_not_fit(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, "MONO");
	assert_string_equal(links_from(play(speakers, "")), AROUND);
}

static void hand_links_give_way_when_the_session_moves_the_app(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, "");

	session_links(&desktop, app, add_sink(&desktop, "phones", STEREO, ""));
	route(&desktop);
	assert_string_equal(links_from(app), "FL>phones:FL FR>phones:FR");
}

static void a_pinned_app_keeps_its_new_links_until_the_session_has_seen_them(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);
	desktop.registry.graph.session_is_busy = true;

	struct node *game = play(speakers, "node.dont-reconnect=true");

	wait_msec(&desktop, 5000);
	assert_string_equal(links_from(game), AROUND);
	desktop.registry.graph.session_is_busy = false;
	wait_msec(&desktop, 1);
	assert_string_equal(links_from(game), THROUGH);
}

static void a_pinned_apps_older_links_go_while_the_session_is_busy(void **state)
{
	(void)state;
	struct node *game = play(speakers, "node.dont-reconnect=true");

	desktop.registry.graph.session_is_busy = true;
	add_instance(&desktop, speakers, STEREO);
	route(&desktop);
	assert_string_equal(links_from(game), THROUGH);
}

static void no_hand_link_doubles_the_sessions_second_try(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);
	desktop.registry.graph.session_is_busy = true;

	struct node *app = play(speakers, "");

	wait_msec(&desktop, 99);
	assert_string_equal(links_from(app), "");
	session_links(&desktop, app, speakers);
	route(&desktop);
	desktop.registry.graph.session_is_busy = false;
	wait_msec(&desktop, 19);
	assert_string_equal(links_from(app), "");
	wait_msec(&desktop, 1);
	assert_string_equal(links_from(app), THROUGH);
}

static void a_new_app_waits_for_no_second_try_that_may_not_come(void **state)
{
	(void)state;
	speakers->takes_encoded = true;
	add_instance(&desktop, speakers, STEREO);
	desktop.registry.graph.session_is_busy = true;
	assert_string_equal(links_from(play(speakers, "")), THROUGH);
}

static void an_app_that_fails_with_hand_links_is_reset_and_linked_anew(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, ""), *direct = play(speakers, "node.exclusive=true");

	node_set_state(app, PW_NODE_STATE_ERROR);
	node_set_state(direct, PW_NODE_STATE_ERROR);
	assert_int_equal(route(&desktop), 2 + 1 + 2);
	assert_int_equal(app->state, PW_NODE_STATE_SUSPENDED);
	assert_string_equal(links_from(app), THROUGH);
	assert_int_equal(direct->state, PW_NODE_STATE_ERROR);
}

static void an_app_that_stays_suspended_after_a_move_is_linked_anew(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, "");

	session_links(&desktop, app, add_sink(&desktop, "phones", STEREO, ""));
	node_set_state(app, PW_NODE_STATE_SUSPENDED);
	route(&desktop);
	desktop.now_usec += 150 * USEC_PER_MSEC;
	assert_int_equal(route(&desktop), 2 + 2);
	assert_string_equal(links_from(app), "FL>phones:FL FR>phones:FR");
}

static void a_channel_that_has_not_started_with_the_others_is_linked_anew(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO);
	const struct node *sources[] = { play(speakers, ""), filter_member(sink, NODE_PLAYBACK) };

	for (size_t i = 0; i < N_ITEMS(sources); i++) {
		struct link *link, *first = NULL;

		route(&desktop);
		node_for_each_link(link, sources[i], SPA_DIRECTION_OUTPUT) {
			link_set_state(link, PW_LINK_STATE_PAUSED);
			first = first ? first : link;
		}
		route(&desktop);
		desktop.now_usec += USEC_PER_SEC;
		assert_int_equal(route(&desktop), 0);
		link_set_state(first, PW_LINK_STATE_ACTIVE);
		assert_int_equal(route(&desktop), 0);
		desktop.now_usec += 400 * USEC_PER_MSEC;
		assert_int_equal(route(&desktop), 1 + 1);
	}
	assert_string_equal(links_from(sources[0]), THROUGH);
}

static void no_link_is_cut_while_the_session_may_be_moving_an_app_off_a_lost_device(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, "");

	add_sink(&desktop, "mono", "MONO", "");
	graph_remove(&desktop.registry.graph, speakers->object.id);
	route(&desktop);
	wait_msec(&desktop, 190);
	assert_string_equal(links_from(app), THROUGH);
	wait_msec(&desktop, 10);
	assert_string_equal(links_from(app), "");
}

static void an_app_reaches_its_device_when_the_instance_dies(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO), *app = play(speakers, "");

	graph_remove(&desktop.registry.graph, sink->object.id);
	route(&desktop);
	assert_string_equal(links_from(app), AROUND);
}

static void a_turned_down_app_waits_ten_seconds_for_a_new_instance(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO), *app = play(speakers, "");

	desktop.assignments.attenuates = true;
	graph_remove(&desktop.registry.graph, sink->object.id);
	route(&desktop);
	wait_msec(&desktop, 9900);
	assert_string_equal(links_from(app), "");
	wait_msec(&desktop, 100);
	assert_string_equal(links_from(app), AROUND);
}

static void a_turned_down_app_waits_for_the_instance_after_passthrough(void **state)
{
	(void)state;
	struct node *hdmi = add_sink(&desktop, "hdmi", "", "");

	hdmi->takes_encoded = desktop.assignments.attenuates = true;
	route(&desktop);
	wait_msec(&desktop, 5000);
	add_ports(&desktop, hdmi, "in", STEREO);
	assert_string_equal(links_from(play(hdmi, "")), "");
}

static void an_equaliser_keeps_its_apps_and_plays_into_velour(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *eq = add_sink(&desktop, "eq", STEREO, "node.link-group=eq");

	assert_string_equal(links_from(play(speakers, "node.link-group=eq")), THROUGH);
	assert_string_equal(links_from(play(eq, "")), "FL>eq:FL FR>eq:FR");
}

static void a_combined_output_reaches_the_device_once(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO);

	add_sink(&desktop, "both", STEREO, "node.link-group=both");
	assert_string_equal(
		links_from(play(speakers, "node.link-group=both target.object=speakers")), THROUGH);
	assert_string_equal(links_from(play(sink, "node.link-group=both target.object=velour")),
	                    "");
}

static void channels_with_other_names_go_by_their_order(void **state)
{
	(void)state;
	struct node *card = add_sink(&desktop, "card", "FL FR FL FR", "");
	struct node *sink = add_instance(&desktop, card, "AUX0 AUX1 AUX2 AUX3");

	assert_string_equal(links_from(play(card, "")), "FL>velour:AUX0 FR>velour:AUX1");
	assert_string_equal(links_from(filter_member(sink, NODE_PLAYBACK)),
	                    "AUX0>card:FL AUX1>card:FR AUX2>card:FL AUX3>card:FR");
}

static void a_smart_instance_is_enabled_and_left_to_the_session(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO), *app = play(speakers, "");

	assert_string_equal(node_metadata(sink, STORE_FILTERS, KEY_SMART_DISABLED), "false");
	assert_string_equal(links_from(app), AROUND);
	wait_msec(&desktop, 600);
	assert_string_equal(links_from(app), THROUGH);
	desktop.assignments.up = false;
	route(&desktop);
	assert_string_equal(node_metadata(sink, STORE_FILTERS, KEY_SMART_DISABLED), "true");
}

static void the_old_instance_stays_enabled_until_the_new_one_can_be(void **state)
{
	(void)state;
	struct node *old = add_instance(&desktop, speakers, STEREO);
	struct plan first;

	desktop.assignments.attenuates = true;
	route(&desktop);
	desktop.assignments.count = 0;

	struct node *new = add_instance(&desktop, speakers, STEREO);

	plan_make(&first, &desktop.registry.graph, &desktop.assignments, desktop.now_usec);
	for (size_t i = 0; i < first.count; i++)
		assert_int_not_equal(first.actions[i].kind, ACTION_METADATA);
	plan_free(&first);
	route(&desktop);
	assert_string_equal(node_metadata(old, STORE_FILTERS, KEY_SMART_DISABLED), "true");
	assert_string_equal(node_metadata(new, STORE_FILTERS, KEY_SMART_DISABLED), "false");
}

static void an_excluded_app_is_taken_around_a_smart_instance(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO);

	route(&desktop);
	app_rules_set(&desktop.assignments.apps, "org.example.App", true);
	assert_string_equal(links_from(play(sink, "application.id=org.example.App")), AROUND);
}

/* An excluded app that the session manager has just linked to an instance with this input gain. */
static struct node *play_excluded_while_busy(float gain_db)
{
	struct node *sink = add_instance(&desktop, speakers, STEREO);

	sink->controls = must(calloc(1, sizeof(*sink->controls)));
	velour_param_defaults(sink->controls->sound.values);
	sink->controls->sound.values[VELOUR_INPUT_GAIN] = gain_db;
	route(&desktop);
	app_rules_set(&desktop.assignments.apps, "game", true);
	desktop.registry.graph.session_is_busy = true;
	return play(sink, "application.name=game");
}

static void an_excluded_app_keeps_its_new_links_until_the_session_has_seen_them(void **state)
{
	(void)state;
	struct node *game = play_excluded_while_busy(0);

	assert_string_equal(links_from(game), THROUGH);
	desktop.registry.graph.session_is_busy = false;
	wait_msec(&desktop, 1);
	assert_string_equal(links_from(game), AROUND);
}

static void an_excluded_app_leaves_an_instance_that_boosts_at_once(void **state)
{
	(void)state;
	assert_string_equal(links_from(play_excluded_while_busy(3)), AROUND);
}

static void a_recorder_gets_the_devices_monitor(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO);

	route(&desktop);
	session_links(&desktop, sink, add_stream(&desktop, NODE_CAPTURE, STEREO, "node.name=obs"));
	route(&desktop);
	assert_string_equal(links_from(sink), "");
	assert_string_equal(links_from(speakers), "FL>obs:FL FR>obs:FR");
}

static void a_pick_of_an_instance_becomes_a_pick_of_its_device(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);
	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_CONFIGURED_SINK,
	                   "{ \"name\": \"velour\" }");
	route(&desktop);
	assert_ptr_equal(graph_default_sink(&desktop.registry.graph, KEY_CONFIGURED_SINK),
	                 speakers);
}

static void no_hand_link_doubles_the_link_that_follows_such_a_pick(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, "");

	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_CONFIGURED_SINK,
	                   "{ \"name\": \"velour\" }");
	route(&desktop);
	assert_string_equal(links_from(app), "");
	session_links(&desktop, app, speakers);
	wait_msec(&desktop, 150);
	assert_string_equal(links_from(app), THROUGH);
}

static void a_settled_app_follows_each_change_that_bears_on_it(void **state)
{
	(void)state;
	struct node *sink = add_instance(&desktop, speakers, STEREO);
	struct node *app = play(speakers, "node.name=app"), *other = play(speakers, "");

	app_rules_set(&desktop.assignments.apps, "app", true);
	route(&desktop);
	assert_string_equal(links_from(app), AROUND);
	node_describe(other, &SPA_DICT_INIT(&SPA_DICT_ITEM_INIT(PW_KEY_NODE_EXCLUSIVE, "true"), 1));
	route(&desktop);
	assert_string_equal(links_from(other), AROUND);
	app_rules_set(&desktop.assignments.apps, "app", false);
	route(&desktop);
	assert_string_equal(links_from(app), THROUGH);
	graph_remove(&desktop.registry.graph,
	             node_port_at(sink, SPA_DIRECTION_INPUT, 1)->object.id);
	graph_remove(&desktop.registry.graph, filter_member(sink, NODE_PLAYBACK)->object.id);
	route(&desktop);
	assert_string_equal(links_from(app), AROUND);
}

static void a_new_app_leaves_the_others_settled(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);

	const struct node *first = play(speakers, "");

	session_links(&desktop, add_stream(&desktop, NODE_PLAYBACK, STEREO, ""), speakers);
	assert_true(spa_list_is_empty(&first->in_touched));
}

/* Left running, it would be heard dry as soon as the session manager had linked it. */
static void a_turned_down_app_is_stopped_ahead_of_a_move(void **state)
{
	(void)state;
	struct node *phones = add_sink(&desktop, "phones", STEREO, "");

	desktop.assignments.attenuates = true;
	add_instance(&desktop, speakers, STEREO);
	add_instance(&desktop, phones, STEREO);

	struct node *app = play(speakers, ""), *fixed = play(speakers, "target.object=speakers");

	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_CONFIGURED_SINK,
	                   "{ \"name\": \"phones\" }");
	route(&desktop);
	assert_string_equal(links_from(app), "");
	assert_string_equal(links_from(fixed), THROUGH);
	wait_msec(&desktop, 600);
	assert_string_equal(links_from(app), THROUGH);
	graph_remove(&desktop.registry.graph, speakers->object.id);
	route(&desktop);
	assert_string_equal(links_from(app), "");
}

static void a_turned_down_app_is_stopped_while_a_new_device_may_become_the_default(void **state)
{
	(void)state;
	desktop.assignments.attenuates = true;
	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_DEFAULT_SINK,
	                   "{ \"name\": \"speakers\" }");
	add_instance(&desktop, speakers, STEREO);

	struct node *app = play(speakers, "");

	add_sink(&desktop, "hdmi", STEREO, "priority.session=-1");
	route(&desktop);
	assert_string_equal(links_from(app), THROUGH);
	add_sink(&desktop, "phones", STEREO, "priority.session=1");
	route(&desktop);
	assert_string_equal(links_from(app), "");
	wait_msec(&desktop, 300);
	assert_string_equal(links_from(app), THROUGH);

	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_CONFIGURED_SINK,
	                   "{ \"name\": \"speakers\" }");
	add_sink(&desktop, "dock", STEREO, "priority.session=2");
	route(&desktop);
	assert_string_equal(links_from(app), THROUGH);
}

static void no_hand_link_doubles_an_app_that_is_moved_to_a_filter(void **state)
{
	(void)state;
	add_instance(&desktop, speakers, STEREO);
	add_sink(&desktop, "eq", STEREO, "node.link-group=eq");

	struct node *app = play(speakers, ""), *output = play(speakers, "node.link-group=eq");

	graph_set_metadata(&desktop.registry.graph, STORE_DEFAULT, PW_ID_CORE, KEY_CONFIGURED_SINK,
	                   "{ \"name\": \"eq\" }");
	route(&desktop);
	assert_string_equal(links_from(app), "");
	assert_string_equal(links_from(output), THROUGH);
}

#define PLAIN(test) cmocka_unit_test_setup_teardown(test, start_plain, finish)
#define SMART(test) cmocka_unit_test_setup_teardown(test, start_smart, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		PLAIN(an_app_goes_through_velour_and_back_at_down),
		PLAIN(a_call_goes_through_and_an_exclusive_stream_around),
		PLAIN(no_app_is_sent_into_an_instance_that_does_not_fit),
		PLAIN(hand_links_give_way_when_the_session_moves_the_app),
		PLAIN(a_pinned_app_keeps_its_new_links_until_the_session_has_seen_them),
		PLAIN(a_pinned_apps_older_links_go_while_the_session_is_busy),
		PLAIN(no_hand_link_doubles_the_sessions_second_try),
		SMART(a_new_app_waits_for_no_second_try_that_may_not_come),
		PLAIN(an_app_that_fails_with_hand_links_is_reset_and_linked_anew),
		PLAIN(an_app_that_stays_suspended_after_a_move_is_linked_anew),
		PLAIN(a_channel_that_has_not_started_with_the_others_is_linked_anew),
		PLAIN(no_link_is_cut_while_the_session_may_be_moving_an_app_off_a_lost_device),
		PLAIN(an_app_reaches_its_device_when_the_instance_dies),
		PLAIN(a_turned_down_app_waits_ten_seconds_for_a_new_instance),
		PLAIN(a_turned_down_app_waits_for_the_instance_after_passthrough),
		PLAIN(an_equaliser_keeps_its_apps_and_plays_into_velour),
		PLAIN(a_combined_output_reaches_the_device_once),
		PLAIN(channels_with_other_names_go_by_their_order),
		PLAIN(no_hand_link_doubles_the_link_that_follows_such_a_pick),
		PLAIN(a_settled_app_follows_each_change_that_bears_on_it),
		PLAIN(a_turned_down_app_is_stopped_ahead_of_a_move),
		PLAIN(a_turned_down_app_is_stopped_while_a_new_device_may_become_the_default),
		PLAIN(no_hand_link_doubles_an_app_that_is_moved_to_a_filter),
		PLAIN(a_new_app_leaves_the_others_settled),
		SMART(a_smart_instance_is_enabled_and_left_to_the_session),
		SMART(the_old_instance_stays_enabled_until_the_new_one_can_be),
		SMART(an_excluded_app_is_taken_around_a_smart_instance),
		SMART(an_excluded_app_keeps_its_new_links_until_the_session_has_seen_them),
		SMART(an_excluded_app_leaves_an_instance_that_boosts_at_once),
		SMART(a_recorder_gets_the_devices_monitor),
		SMART(a_pick_of_an_instance_becomes_a_pick_of_its_device),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
