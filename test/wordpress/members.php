<?php
// A must-use plugin: only members may read, and every session is destroyed at the 15th and the 40th page.
add_action('template_redirect', function () {
    if (is_robots()) return;
    if (!is_user_logged_in()) auth_redirect();
    $pages = (int) get_option('pages_served') + 1;
    update_option('pages_served', $pages);
    if ($pages === 15 || $pages === 40) WP_Session_Tokens::destroy_all_for_all_users();
}, 0);
add_action('wp_login', fn() => error_log('EVENT login'));
add_action('wp_logout', fn() => error_log('EVENT logout'));
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_option_show_avatars', '__return_zero');
