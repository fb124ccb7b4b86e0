import test from 'ava';
import { accessTo } from '../../../../src/net/s3/access.js';
import { parseArchive } from '../../../../src/net/s3/location.js';

const keys = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret\r\n' };

test('a location has one spelling', (t) => {
  t.is(parseArchive(' S3://crawls//a b/c/ '), 's3://crawls/a b/c');
  t.is(parseArchive('s3://crawls/'), 's3://crawls');
});

test('a wrong location is refused, and not quoted', (t) => {
  for (const text of ['crawls', 's3://', 's3://Crawls', 's3://id:hunter2@crawls', 's3://crawls/../other']) {
    t.notRegex(t.throws(() => parseArchive(text), { code: 'BAD_SETTING' }).message, /hunter2/);
  }
});

test('the variables choose the URL', (t) => {
  const urlOf = (archive, env) => accessTo(archive, { ...keys, ...env }).baseUrl;
  t.is(urlOf('s3://crawls/a#b', { AWS_REGION: 'eu-west-1' }), 'https://crawls.s3.eu-west-1.amazonaws.com/a%23b/');
  t.is(urlOf('s3://a.b', {}), 'https://s3.us-east-1.amazonaws.com/a.b/');
  t.is(urlOf('s3://crawls', { AWS_ENDPOINT_URL: 'http://store.test:9000/' }), 'http://store.test:9000/crawls/');
  t.throws(() => urlOf('s3://crawls', { AWS_ENDPOINT_URL: 'store.test:9000' }), { message: /AWS_ENDPOINT_URL/ });
  t.throws(() => accessTo('s3://crawls', {}), { message: /no credentials/ });
});
