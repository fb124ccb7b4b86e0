<?php
// Installs the site, with a member and 40 posts. Its arguments are WordPress's folder and the member's password.
define('WP_INSTALLING', true);
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('The club', 'admin', 'admin@example.test', true, '', wp_generate_password());
wp_create_user('ada', $argv[2], 'ada@example.test');
update_option('permalink_structure', '');
for ($n = 1; $n <= 40; $n++) {
    // Posts of one date have no fixed order, and the paged lists can then leave one out.
    $date = sprintf('2020-01-01 12:%02d:00', $n);
    wp_insert_post(['post_date' => $date, 'post_title' => "Minutes $n", 'post_content' => "For members: $n.", 'post_status' => 'publish', 'post_author' => 1]);
}
