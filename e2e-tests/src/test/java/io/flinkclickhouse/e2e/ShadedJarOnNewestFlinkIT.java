package io.flinkclickhouse.e2e;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The same script on the Flink that the connector is compiled against. */
@Tag("long")
@ParameterizedClass
@EnumSource(value = Flink.class, names = "V2_3")
class ShadedJarOnNewestFlinkIT extends ShadedJarScript {}
