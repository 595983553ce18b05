package io.flinkclickhouse.e2e;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The oldest Flink is the one that the other tests do not run on. */
@ParameterizedClass
@EnumSource(value = Flink.class, names = "V1_20")
class ShadedJarIT extends ShadedJarScript {}
