import test from 'ava';
import { harmfulVerbIn, isOnlyForLogin } from '../../../shards/policy/logout.js';

const verbsIn = (paths: string) => paths.split(/\s+/).filter((path) => harmfulVerbIn(`http://a.test${path}`));

test('addresses that log out or delete are told', (t) => {
  const paths = `/logout /users/sign_out /Account/LogOff /wp-login.php?action=logout&_wpnonce=1 /logout.php;jsessionid=1
    /index.php?title=Special:Logout /?logout /ucp.php?mode=logout /posts/7/delete /deleteUser.do /post.php?action=trash
    /?wc-action=customer-logout /index.php?title=Special:UserLogout /#/logout /app#!sign-out /#/posts/7?do=delete`;
  t.deepEqual(verbsIn(paths), paths.split(/\s+/));
});

test('articles, icons and searches are not', (t) => {
  t.deepEqual(
    verbsIn(
      '/how-to-delete-files /icons/logout.svg /search?q=delete /catalog-outlet /deleted /blog/outline /#delete /#/search?q=delete',
    ),
    [],
  );
});

test('the login page may be a route, and then its shell and other routes are wanted', (t) => {
  const refused = (login: string) =>
    ['/', '/#/login', '/#/home'].filter((path) => isOnlyForLogin(`http://a.test${login}`, `http://a.test${path}`));
  t.deepEqual(['/#/login', '/#/home', '/'].map(refused), [['/#/login'], [], []]);
});
